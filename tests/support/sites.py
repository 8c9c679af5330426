"""Sites filled with chosen scores, through the real store."""

from dataclasses import dataclass, field

import numpy as np

from edgeghost.classes import Classes
from edgeghost.picture import encode_jpeg
from edgeghost.site.journal import CaptureEntry, Journal, Still
from edgeghost.site.scores import FRAME

START = 1_800_000_000.0
GREY = encode_jpeg(np.full((24, 32, 3), 128, np.uint8))


@dataclass(frozen=True)
class NamedModel:
    """Stands in for a classifier where none has to run."""

    id: str = "0123456789ab"
    name: str = "named"
    classes: Classes = Classes(("cat", "dog", "neither"), ("cat",))  # noqa: RUF009
    metadata: dict = field(default_factory=dict)

    def save(self, folder):
        (folder / "model.onnx").write_bytes(b"")


def entry(frame, score, *, model=NamedModel.id, seconds=3.0, start=START, jpeg=GREY, **more):
    """A capture of one frame."""
    offset = frame * seconds
    frames = FRAME.pack(frame, offset, score, False)
    fields = {"alarm": score >= 0.5, "plain": Still(frame, jpeg), **more}
    return CaptureEntry(model, frame, frame, start + offset, offset, seconds, score, frames, **fields)


def fill(site, scores, *, model=None, source="camera 0", seed=0, looks=None, **options):
    """Log one run with a capture for each score, and return the captures' ids."""
    model = site.models.add(model or NamedModel())
    site.models.use(model.id)
    journal = Journal(site, source, live=False, seed=seed)
    looks = [None] * len(scores) if looks is None else [np.float32(look).tobytes() for look in looks]
    journal.write(
        entry(frame, float(score), model=model.id, look=look, **options)
        for frame, (score, look) in enumerate(zip(scores, looks, strict=True))
    )
    journal.finish()
    log = site.log(model.id)
    return log.id[log.run == journal.run].tolist()
