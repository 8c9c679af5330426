"""The store against a plain model of it, under random sequences of everything that can be done to a site."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from support.sites import NamedModel, entry

from edgeghost.errors import InputError
from edgeghost.site import Site, removal
from edgeghost.site.backup import back_up
from edgeghost.site.journal import Journal

MODEL = NamedModel()
scores = st.floats(0, 1, width=32)
labels = st.sampled_from(MODEL.classes.labels)


class Store(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.site = Site(self.root / "site", create=True)
        self.site.models.use(self.site.models.add(MODEL).id)
        self.journal, self.frame, self.last_id = None, 0, 0
        self.captures, self.open = {}, None
        self.thresholds = [0.5]

    def teardown(self):
        self.site.close()
        shutil.rmtree(self.root)

    def pick(self, data):
        return data.draw(st.sampled_from(sorted(self.captures)))

    @precondition(lambda self: not self.open)
    @rule(score=scores, closed=st.booleans())
    def log(self, score, closed):
        self.journal = self.journal or Journal(self.site, "camera 0", live=False)
        self.frame, self.last_id = self.frame + 1, self.last_id + 1
        self.journal.write([entry(self.frame, score, closed=closed)])
        capture = {"run": self.journal.run, "score": score, "labels": [], "picture": True}
        if closed:
            self.captures[self.last_id] = capture
        else:
            self.open = capture

    @precondition(lambda self: self.journal)
    @rule(killed=st.booleans())
    def end_run(self, killed):
        if killed:
            self.journal._lock.close()
            Site(self.site.path).close()
        else:
            self.journal.finish()
        if self.open:
            self.captures[self.last_id] = self.open
        self.journal = self.open = None

    @precondition(lambda self: self.captures)
    @rule(data=st.data(), label=labels, resent=st.booleans())
    def label(self, data, label, resent):
        capture = self.pick(data)
        for _ in range(1 + resent):
            self.site.labels.add([(capture, label)], request=str(len(self.captures[capture]["labels"])))
        self.captures[capture]["labels"].append(label)

    @precondition(lambda self: self.captures)
    @rule(data=st.data())
    def undo_label(self, data):
        history = self.captures[capture := self.pick(data)]["labels"]
        if history:
            self.site.labels.undo(capture)
            history.append([None, *history][-2])

    @precondition(lambda self: self.captures)
    @rule(data=st.data(), label=labels)
    def half_bad_batch(self, data, label):
        with pytest.raises(InputError):
            self.site.labels.add([(self.pick(data), label), (self.last_id + 1, label)])

    @rule(value=scores)
    def set_threshold(self, value):
        self.site.thresholds.set(MODEL.id, value)
        self.thresholds.append(value)

    @rule()
    def undo_threshold(self):
        if len(self.thresholds) > 1:
            self.site.thresholds.undo(MODEL.id)
            self.thresholds.pop()
        else:
            with pytest.raises(InputError):
                self.site.thresholds.undo(MODEL.id)

    @precondition(lambda self: self.captures)
    @rule(data=st.data())
    def evict(self, data):
        removal.evict_pictures(self.site, [capture := self.pick(data)], 1)
        self.captures[capture]["picture"] &= bool(self.captures[capture]["labels"])

    @precondition(lambda self: self.captures and not self.journal)
    @rule(data=st.data(), whole_run=st.booleans())
    def forget(self, data, whole_run):
        run = self.captures[capture := self.pick(data)]["run"]
        removal.forget(
            self.site, removal.plan_forgetting(self.site, **{"run": run} if whole_run else {"capture": capture})
        )
        self.captures = {
            id_: each for id_, each in self.captures.items() if (each["run"] != run if whole_run else id_ != capture)
        }

    @precondition(lambda self: not self.journal)
    @rule()
    def move_to_a_backup(self):
        back_up(self.site, target := Path(tempfile.mkdtemp(dir=self.root)))
        self.site.close()
        self.site = Site(target)

    @invariant()
    def agrees(self):
        log, names = self.site.log(), [*MODEL.classes.labels, None]
        held = zip(log.id, log.run, log.score, log.label, log.has_picture, strict=True)
        assert [(id_, run, score, names[label], picture) for id_, run, score, label, picture in held] == [
            (id_, each["run"], each["score"], [None, *each["labels"]][-1], each["picture"])
            for id_, each in self.captures.items()
        ]
        assert len(self.site.labels.history()) == sum(len(each["labels"]) for each in self.captures.values())
        everything = [*self.captures.values(), *([self.open] if self.open else [])]
        assert [frame.score for frame in self.site.scores.all()] == [each["score"] for each in everything]
        assert len(list(self.site.path.rglob("*.jpg"))) == sum(each["picture"] for each in everything)
        assert self.site.thresholds.current(MODEL.id) == self.thresholds[-1]


TestStore = Store.TestCase
TestStore.settings = settings(max_examples=12, stateful_step_count=30)
