"""Sites whose captures have a known truth, and a reviewer who knows it."""

import numpy as np
from scipy.special import expit
from support.sites import fill

from edgeghost.field.review import next_captures

DAYLIGHT = np.array([0.45, 0.2, 0.4, 0.02, -0.03, 0.3, 0.06, 0.06])


def patrol(site, size, *, seed=0, cats=0.2, look=DAYLIGHT, **options):
    """Log a run whose scores pile up near 0 and 1, as real ones do. Returns each capture's true label."""
    random = np.random.default_rng(seed)
    labels = random.choice(["cat", "dog", "neither"], size, p=[cats, 0.3 * (1 - cats), 0.7 * (1 - cats)])
    scores = expit(4 * (random.normal(size=size) + np.select([labels == "cat", labels == "dog"], [1.3, -1], -2)))
    looks = look * random.normal(1, 0.05, (size, len(look)))
    return dict(zip(fill(site, np.float32(scores), seed=seed, looks=looks, **options), labels.tolist(), strict=True))


def review(site, truth, count, *, batch=25):
    """Label the queue's next captures, and return their ids."""
    done = []
    while len(done) < count and (offered := next_captures(site, min(batch, count - len(done)))):
        site.labels.add([(capture, truth[capture]) for capture in offered])
        done += offered
    return done


def columns(site, truth):
    """The true labels and the scores of the captures in `truth`."""
    log = site.log()
    return np.array(list(truth.values())), log.score[log.id.searchsorted(list(truth))]
