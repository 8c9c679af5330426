"""From footage of real photos to the report: it counts about as many cats, and as many misses, as there were."""

import numpy as np
import pytest
from support.filming import FPS, HEIGHT, WIDTH, Visit, cut, film
from support.sites import fill
from support.videos import read_photo

from edgeghost.field.reporting import report

STAYS = [(45, 0.9), (4, 0.03), (3, 0.9), (6, 0.9), (25, 0.03), (4, 0.9)]
"""The seconds for which each cat stays, and the score that it gets."""
EMPTY = 9


@pytest.mark.parametrize("camera", [{}, {"shake": 3, "speed": 60}], ids=["fixed", "walking"])
def test_long_stays_and_missed_cats_count_as_the_visits_they_were(site, data, camera):
    scenes = [read_photo(path, (WIDTH, HEIGHT)) for path in sorted(data.glob("scenes/val/neither/*"))[40:48]]
    visits, time = [], EMPTY
    for path, (seconds, score) in zip(sorted(data.glob("portraits/val/cat/*"))[::50], STAYS, strict=True):
        visits.append(Visit(read_photo(path), time, time + seconds, score, side=100, at=(110, 40)))
        time += seconds + EMPTY
    captures, _ = cut(film(np.hstack(scenes), time, visits, **camera))

    # The reviewer sees only each capture's two pictures.
    shown = np.array([[each.plain.frame, each.peak.frame] for each in captures]) / FPS
    shows = np.array([((visit.start <= shown) & (shown < visit.end)).any(axis=1) for visit in visits])
    logged = fill(site, [each.score for each in captures])
    site.labels.add(list(zip(logged, np.where(shows.any(axis=0), "cat", "neither").tolist(), strict=True)))

    assert set(shows.sum(axis=1)) <= {1, 2, 3}
    counted = report(site).counted
    assert (4 <= counted.tp <= 7, 2 <= counted.fn <= 4, counted.fp) == (True, True, 0)
