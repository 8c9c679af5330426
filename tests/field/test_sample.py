import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.field_world import CAT, Population, World
from edgeghost.field.sample import Sampling
from edgeghost.field.strata import SMALLEST_BAND, Strata, band_edges

USUAL = Population.normal(0.1, 0.95)


def world(size=2000, **options):
    return World(USUAL, np.random.default_rng(1), size, **options)


@given(st.lists(st.sampled_from([0.0, 1.0]) | st.floats(0, 1), max_size=200))
def test_bands_are_never_tiny_however_the_scores_tie(scores):
    edges = band_edges(np.array(scores))
    sizes = np.bincount(edges.searchsorted(scores, "right"), minlength=len(edges) + 1)
    assert not len(edges) or sizes.min() >= SMALLEST_BAND


def test_a_pile_of_zeros_is_a_band_of_its_own():
    assert band_edges(np.append(np.zeros(995), np.linspace(0.1, 1, 15))).tolist() == [0.1]


def test_the_queues_labels_are_all_in_the_sample_and_stand_for_the_whole_log():
    site = world()
    site.review(150)
    sampling = Sampling.of(site.log)
    assert sampling.size == 150
    assert sampling.weights.sum() == pytest.approx(2000)


def test_labels_that_people_pick_stay_out_until_the_queue_reaches_them():
    site = world()
    site.review(100)
    log = site.log
    picked = np.flatnonzero((site.truth == CAT) & (log.score < site.threshold) & (log.draw > 0.5))
    site.label(picked)
    assert not Sampling.of(site.log, cuts=[site.threshold]).weights[picked].any()
    site.review(2000)
    assert (Sampling.of(site.log).weights == 1).all()


def test_alarms_that_are_all_labelled_are_all_in_the_sample():
    site = world()
    alarms = site.log.score >= 0.5
    site.label(np.flatnonzero(alarms))
    assert (Sampling.of(site.log, cuts=[0.5]).weights == alarms).all()


@pytest.mark.parametrize("later", [1100, 1999, 5000])
def test_a_growing_log_takes_nothing_out_of_the_sample(later):
    site = world(5000, logged=1000)
    site.review(120)
    before = Sampling.of(site.log).weights
    site.logged = later
    assert Sampling.of(site.log).weights[:1000].tolist() == before.tolist()
    site.review(200)
    assert Sampling.of(site.log).size == 200


@pytest.mark.parametrize("desk", [100, 1200])
def test_an_early_stretch_that_was_all_labelled_stands_only_for_itself(desk):
    site = world(logged=desk)
    site.label(np.arange(desk))
    site.logged = 2000
    site.review(desk + 100)
    weights = Sampling.of(site.log).weights
    assert (weights[:desk] == 1).all()
    assert weights[desk:].sum() == pytest.approx(2000 - desk, rel=0.02)


def test_edges_are_drawn_afresh_when_the_log_has_doubled_and_at_a_break():
    site = world(4000, logged=500)
    for logged in (500, 900, 1000, 1500, 4000):
        site.logged = logged
        site.review(site.labels + 5)
    assert [period.start for period in Strata.of(site.log).periods] == [0, 900, 1500]
    assert [period.start for period in Strata.of(site.log, [3001]).periods] == [0, 900, 1500, 3000]
