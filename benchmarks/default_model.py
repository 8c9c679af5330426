"""The shipped model on photos that it never trained on, as they are and made harder; and what it costs.

    python -m benchmarks.default_model DATA [--model FILE] [--against MOBILENETV4.onnx]

DATA is laid out as models/README.md says, and may hold clips without cats in video/.
"""

import argparse
from collections import deque
from pathlib import Path

import cv2
import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks.adapt_sites import among, blurred, dark, infrared
from benchmarks.processes import cpu_of
from edgeghost.evaluation import Sweep
from edgeghost.model import Classifier
from edgeghost.model.runtime import Session
from edgeghost.picture import ArrayPicture, resize
from edgeghost.site.thresholds import DEFAULT_THRESHOLD
from edgeghost.sources.opening import open_source
from edgeghost.sources.photos import open_photo


def read(folder):
    """The class and the pixels of each photo."""
    return [(path.parent.name, open_photo(path).within(1280)) for path in sorted(folder.glob("*/*.jpg"))]


def conditions(scenes):
    empty = [pixels for kind, pixels in scenes if kind == "neither"]
    return {
        "as they are": lambda pixels, _: pixels,
        "a third of a wide frame": among(empty, 1280, 720, 1 / 3),
        "a third of an upright frame": among(empty, 720, 1280, 1 / 3),
        "an eighth of a wide frame": among(empty, 1280, 720, 1 / 8),
        "infrared": infrared,
        "dark": dark,
        "blurred": blurred,
    }


def figures(model, photos, change):
    random = np.random.default_rng(0)
    kinds = np.array([kind for kind, _ in photos])
    scores = np.array([model.score(ArrayPicture(change(pixels, random))) for _, pixels in photos])
    sweep = Sweep.of(kinds == "cat", scores)
    roc = sweep.roc()
    fired = [
        f"{(scores[kinds == kind] >= DEFAULT_THRESHOLD).sum()} of {(kinds == kind).sum()}"
        for kind in ("cat", "dog", "neither")
    ]
    return f"{roc.recall[roc.fpr <= 0.02].max():.1%}", f"{sweep.roc_auc():.3f}", *fired


def cost(model, against, scenes):
    """Each model's CPU time on one thread, in turns."""
    peer, blank = Session(against), np.random.default_rng(0).random((1, 3, 224, 224), np.float32)
    inputs = [model.prepare(ArrayPicture(resize(pixels, (1280, 720)))) for _, pixels in scenes[::3]]
    calls = [model.predict, lambda _: peer.run([peer.outputs[0].name], blank)]
    rounds = [[cpu_of(lambda call=call: deque(map(call, inputs), 0), len(inputs)) for call in calls] for _ in range(7)]
    ours, theirs = np.median(rounds, axis=0)
    return f"{ours:.2f} ms a frame, against {theirs:.2f} ms: {ours / theirs:.2f}×"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--against", type=Path, help="MobileNetV4-Conv-S in float32, from `peers.py export`")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    model, scenes = Classifier.load(options.model), read(options.data / "scenes" / "val")
    changes = conditions(scenes)
    table = Table("photos", "recall at 2% FPR", "ROC AUC", "cats caught", "dogs stopped", "others stopped")
    table.add_row("portraits", *figures(model, read(options.data / "portraits" / "val"), changes["as they are"]))
    for name, change in changes.items():
        table.add_row(f"scenes, {name}", *figures(model, scenes, change))
    Console(width=140).print(table)
    for clip in sorted(options.data.glob("video/*.mp4")):
        print(f"{clip.name}: highest score {max(model.score(each.picture) for each in open_source(clip).frames()):.2f}")
    print(f"{model.size_bytes / 1e6:.2f} MB")
    if options.against:
        print(cost(model, options.against, scenes))


if __name__ == "__main__":
    main()
