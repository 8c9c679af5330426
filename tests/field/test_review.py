from collections import Counter

import numpy as np
import pytest
from support.patrols import patrol, review
from support.sites import GREY, fill

from edgeghost.errors import InputError
from edgeghost.field.eviction import eviction_order
from edgeghost.field.goals import Goal, set_goal
from edgeghost.field.queue import SKIP_FOR
from edgeghost.field.reporting import report
from edgeghost.field.review import next_captures
from edgeghost.site import Site
from edgeghost.site.removal import evict_pictures


def alarm_share(site, captures):
    log = site.log()
    return (log.score[log.id.searchsorted(captures)] >= 0.5).mean()


def test_everything_is_offered_once_and_then_nothing(site):
    truth = patrol(site, 120)
    assert sorted(next_captures(site, 10**6)) == sorted(truth)
    assert sorted(review(site, truth, 500)) == sorted(truth)
    assert next_captures(site) == []


def test_a_longer_queue_starts_with_the_shorter_one(site):
    patrol(site, 500)
    assert next_captures(site, 80)[:30] == next_captures(site, 30)
    assert next_captures(site, 0) == []
    with pytest.raises(InputError, match="negative"):
        next_captures(site, -1)


def test_the_first_labels_reach_every_band_so_that_figures_come_early(site):
    review(site, patrol(site, 600), 12, batch=1)
    assert report(site).evaluation.metrics["recall"].value is not None


def test_the_queue_follows_the_goal(site):
    patrol(site, 1500, cats=0.1)
    shares = {}
    for goal in (Goal("recall", 0.9), None, Goal("fpr", 0.02)):
        set_goal(site, goal)
        shares[goal and goal.kind] = alarm_share(site, next_captures(site, 100))
    assert shares["recall"] + 0.1 < shares[None] < shares["fpr"] - 0.1


def test_a_skipped_capture_comes_back_later_each_time(site):
    truth = patrol(site, 400)
    (first,) = next_captures(site)
    for _ in range(2):
        site.labels.skip(first)
        assert first not in review(site, truth, SKIP_FOR, batch=1)
        assert next_captures(site) == [first]


def test_when_only_skips_are_left_they_take_turns(site):
    fill(site, [0.1, 0.5, 0.9])
    seen = []
    for _ in range(6):
        seen += next_captures(site)
        site.labels.skip(seen[-1])
    assert seen[:3] == seen[3:]
    assert len(set(seen)) == 3


def test_two_devices_that_label_one_queue_lose_nothing(site):
    truth = patrol(site, 400)
    with Site(site.path) as other:
        mine, theirs = next_captures(site, 30), next_captures(other, 60)
        other.labels.add([(capture, truth[capture]) for capture in theirs[20:]])
        site.labels.add([(capture, truth[capture]) for capture in mine])
    assert report(site).to_json()["sampled"] == 60


def test_evicting_most_pictures_changes_nothing_that_the_queue_offers(site):
    truth = patrol(site, 1200)
    labelled = review(site, truth, 20)
    wanted, order = next_captures(site, 40), eviction_order(site)
    assert sorted(order + labelled) == sorted(truth)
    evict_pictures(site, order[:750], 10**9)
    assert next_captures(site, 40) == wanted
    newest_alarm = int(site.log().id[site.log().score >= 0.5][-1])
    assert site.captures.get(newest_alarm).picture().read_bytes() == GREY


def test_what_stands_behind_an_evicted_picture_is_offered_last_and_biases_nothing(site):
    truth = patrol(site, 600, cats=0.5)
    evict_pictures(site, eviction_order(site)[:380], 10**9)
    review(site, truth, 600, batch=100)
    result = report(site)
    assert sum(result.labels.values()) == 220
    weights = Counter()
    for each in result.survey.sampled():
        weights[each.score >= 0.5] += each.weight
    assert weights[True] == pytest.approx(np.count_nonzero(site.log().score >= 0.5), rel=0.15)
    assert result.to_json()["sampled"] < 220
