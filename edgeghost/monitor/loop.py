"""The loop: frames in; scores, captures and alarms out."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import cv2

from edgeghost.errors import InputError, SiteError, SourceError
from edgeghost.model import Classifier
from edgeghost.monitor.captures import Capturer, photo_entry
from edgeghost.monitor.controls import Controls
from edgeghost.monitor.intake import Intake
from edgeghost.monitor.recorder import Recorder
from edgeghost.monitor.scoring import Scored, StillnessGate, score
from edgeghost.monitor.status import Alarm, State, Status
from edgeghost.parallel import ordered_map
from edgeghost.settings import Settings
from edgeghost.site import Site
from edgeghost.site.journal import CaptureEntry, Journal
from edgeghost.sources.frames import Frame, Source
from edgeghost.sources.live import LiveFeed

FLUSH = 0.7
"""Seconds between writes to the log."""


class Monitor:
    """One run of a classifier on a source, into a site. Use it in a `with` block, and call `run`."""

    def __init__(
        self, source: Source, classifier: Classifier, site: str | Path | None = None, settings: Settings | None = None
    ) -> None:
        cv2.setNumThreads(1)  # Frames are spread over the cores already, and OpenCV's own threads spin.
        self.settings = settings = settings or Settings()
        self.listeners: list[Callable[[Alarm], object]] = []
        """Called in the loop with each alarm, so each must return at once."""
        with ExitStack() as stack:
            self._intake = stack.enter_context(closing(Intake(source, settings)))
            self.site = stack.enter_context(Site(site, create=True))
            self.site.models.use(self.site.models.add(classifier).id)
            threshold = self.site.thresholds.current(classifier.id)
            self._journal = Journal(self.site, source.name, live=source.live)
            stack.callback(self._finish)
            run = self._journal.run
            self.status = Status(
                run, source.name, source.live, source.total, classifier.id, classifier.classes.target, threshold
            )
            self._controls = stack.enter_context(closing(Controls(self.site, run, classifier, settings)))
            self._recorder = stack.enter_context(closing(Recorder(self.site, self._journal, settings)))
            self._site_id, self._began = self.site.id, self._now()
            self._close = stack.pop_all().close
        self._capturer = Capturer(classifier.id, self._time_at, self._raise_alarm)
        self._gate = StillnessGate()
        self._photos: list[CaptureEntry] = []
        self._stopping = False
        self._flushed, self._frames_flushed = time.monotonic(), 0

    def run(self) -> None:
        """Score until the source ends or `stop` is called."""
        try:
            if self._intake.feed:
                self._watch(self._intake.feed)
            else:
                self._read_through()
        finally:
            self._capturer.close(self.status.threshold)
            self._flush()
            self.status.state = "ended"

    def stop(self) -> None:
        """Make `run` return. Safe in a signal handler or from another thread."""
        self._stopping = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._close()
        self._refresh_status()
        if self.status.unlogged and error is None:
            raise SiteError(
                f"The scores of {self.status.unlogged:,} frames couldn't be saved. {self.status.log_problem or ''}"
            )

    def _watch(self, feed: LiveFeed) -> None:
        """A live source: always its newest frame, on one core."""
        while not (self._stopping or feed.ended):
            newest = self._intake.take(timeout=0.2)
            self.status.dropped = feed.dropped
            if self._controls.paused:
                self._enter("paused")
            elif newest:
                self._enter("watching")
                classifier = self._follow(self._controls.classifier)
                self._take(score(classifier, *newest, self._gate if self.settings.skip_unchanged else None))
            elif problem := feed.problem:
                self._enter("lost", problem)
            self._tick()

    def _read_through(self) -> None:
        """A file or a folder: every frame, on all cores."""
        with closing(ordered_map(self._score_stored, self._intake.frames())) as results:
            for result in results:
                if isinstance(result, str):
                    self.status.unreadable.append(result)
                else:
                    classifier, scored, entry = result
                    self._follow(classifier)
                    self._take(scored, entry)
                self._tick()
                if self._stopping:
                    break

    def _score_stored(self, frame: Frame) -> tuple[Classifier, Scored, CaptureEntry | None] | str:
        classifier = self._controls.classifier
        if frame.photo is None:
            return classifier, score(classifier, frame), None
        try:
            scored = score(classifier, frame)
            threshold = self._controls.thresholds[classifier.id]
            return classifier, scored, photo_entry(scored, classifier.id, self._now(), threshold)
        except SourceError as error:
            return str(error)
        except InputError as error:  # The crop doesn't fit this photo.
            return f"{frame.photo}: {error}"

    def _take(self, scored: Scored, photo: CaptureEntry | None = None) -> None:
        status = self.status
        status.threshold = self._controls.thresholds[status.model]
        status.frames += 1
        status.carried += scored.carried
        status.latest, status.latency = scored, time.monotonic() - scored.arrived
        status.trace.append((scored.frame.offset, scored.score))
        if photo is None:
            self._capturer.add(scored, status.threshold)
            status.alarming = self._capturer.alarming
        else:
            self._photos.append(photo)
            if photo.alarm:
                self._raise_alarm(scored.frame, scored.score)

    def _raise_alarm(self, frame: Frame, peak: float) -> None:
        status = self.status
        status.alarms += 1
        alarm = Alarm(
            id=f"{self._site_id}-{status.run}-{frame.number}",
            run=status.run,
            frame=frame.number,
            time=self._time_at(frame.offset),
            offset=frame.offset,
            source=frame.photo or status.source,
            model=status.model,
            target=status.target,
            score=peak,
            threshold=status.threshold,
            delay=time.monotonic() - status.latest.arrived if status.latest else 0.0,
        )
        for listener in self.listeners:
            listener(alarm)

    def _follow(self, classifier: Classifier) -> Classifier:
        """One model's scores never share a capture with another's."""
        if classifier.id != self.status.model:
            self._break_off()
            self._capturer.model = self.status.model = classifier.id
            self.status.target = classifier.classes.target
        return classifier

    def _enter(self, state: State, problem: str | None = None) -> None:
        if state != self.status.state:
            self._break_off()
            self._recorder.note(state, problem or "")
        self.status.state, self.status.problem = state, problem

    def _break_off(self) -> None:
        self._capturer.close(self.status.threshold)
        self._gate, self.status.alarming = StillnessGate(), False

    def _tick(self) -> None:
        status = self.status
        status.progress = time.monotonic()
        if (elapsed := status.progress - self._flushed) >= FLUSH:
            status.rate = (status.frames - self._frames_flushed) / elapsed
            self._flushed, self._frames_flushed = status.progress, status.frames
            self._flush()
            self._controls.check()

    def _flush(self) -> None:
        entries, self._photos = self._photos + self._capturer.entries(), []
        self._recorder.add(entries, wait=not self.status.live)
        self.status.captures += sum(entry.closed for entry in entries)
        self._refresh_status()

    def _refresh_status(self) -> None:
        status, controls = self.status, self._controls
        status.threshold = controls.thresholds[status.model]
        status.labels, status.drift = controls.labels, controls.drift
        status.log_problem, status.unlogged = self._recorder.problem, self._recorder.unlogged

    def _finish(self) -> None:
        self.status.repeats = self._journal.repeats
        self._journal.finish(frames=self.status.frames, dropped=self.status.dropped)

    def _now(self) -> float:
        return time.time() + self._controls.correction

    def _time_at(self, offset: float) -> float:
        """A video is dated as if it had been played from the start of the run."""
        return self._now() if self.status.live or not offset else self._began + offset
