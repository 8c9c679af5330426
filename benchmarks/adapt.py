"""What `adapt` gains on sites that differ from the training photos, and what it costs on ordinary ones.

    python -m benchmarks.adapt DATA [--model M] [--time]

DATA holds portraits/val and scenes/val, which the shipped model never saw. A site runs one half of these photos and
labels what its queue offers; the other half is the test. Then the halves change places, so each photo is tested once.
"""

import argparse
import resource
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from itertools import islice, repeat
from pathlib import Path

import cv2
import numpy as np
from scipy.special import softmax

from benchmarks.adapt_sites import another_look, infrared, shifts
from benchmarks.processes import EDGEGHOST
from edgeghost.adapt.learn import adapt_folder, adapt_site
from edgeghost.adapt.network import Network
from edgeghost.field.review import next_captures
from edgeghost.model import Classifier
from edgeghost.monitor.captures import photo_entry
from edgeghost.monitor.scoring import score
from edgeghost.parallel import ordered_map
from edgeghost.site import Site
from edgeghost.site.journal import Journal
from edgeghost.sources.album import Album
from edgeghost.sources.photos import open_photo

LABELS = (100, 300)
BATCH = 25
VIEWS = 5
NUISANCES, POSTERS, LOOKS, FEW = 3, 20, 40, 5
NEW_CLASSES, EACH = ("Bengal", "Egyptian_Mau", "pug"), 30


class Bench:
    """The old model and the photos. Features are taken once, and scored with the head in each model's file."""

    def __init__(self, data, model):
        self.old = Classifier.load(model)
        self.photos = np.array(sorted(data.glob("*/val/*/*.jpg")))
        self.labels = np.array([photo.parent.name for photo in self.photos])
        self.cat = self.labels == "cat"
        self.portrait = np.array([photo.parts[-4] == "portraits" for photo in self.photos])
        self._backbone = Network.of(self.old).backbone()
        self.ordinary = self.features(self.photos)

    def features(self, photos):
        return np.array(list(ordered_map(lambda photo: self._backbone(self.old.prepare(open_photo(photo))), photos)))

    def alarms(self, features, adaptation=None):
        """Which pictures raise an alarm: with the old model or, if `adapt` offered one, with the new."""
        offered = adaptation and adaptation.model
        model = Classifier.load(adaptation.model) if offered else self.old
        scores = softmax(Network.of(model).head.logits(features), axis=1)[:, model.classes.names.index("cat")]
        return scores >= (adaptation.threshold if offered else 0.5)

    def errors(self, features, among, adaptation=None):
        return int((self.alarms(features[among], adaptation) != self.cat[among]).sum())

    def portraits_right(self, adaptation=None):
        return 1 - self.errors(self.ordinary, self.portrait, adaptation) / self.portrait.sum()

    def site(self, photos):
        """A site that has logged a folder of photos as `run` does, but with a seed for the order of review."""
        site = Site(photos.with_suffix(".site"), create=True)
        site.models.use(site.models.add(self.old).id)
        scored = ordered_map(lambda frame: score(self.old, frame), Album(photos).frames())
        journal = Journal(site, str(photos), live=False, seed=0)
        journal.write([photo_entry(each, self.old.id, 0, 0.5) for each in scored])
        journal.finish()
        return site

    def review(self, site, count):
        while wanted := min(BATCH, count - site.labels.count()):
            offered = map(site.captures.get, next_captures(site, wanted))
            site.labels.add([(each.id, self.labels[int(Path(each.source).stem)]) for each in offered])

    def shifted(self, shift, folder):
        """Every photo as the site's camera would see it, in the folders 0 and 1. Returns the files and their halves."""
        random = np.random.default_rng(0)
        halves = random.permutation(len(self.photos)) % 2
        places = random.permutation(len(self.photos))  # Neighbours in a folder would be of one breed.
        files = [
            folder / f"{half}/{place}/{index}.jpg"
            for index, (half, place) in enumerate(zip(halves, places, strict=True))
        ]
        return [write(file, shift(read(photo), random)) for photo, file in zip(self.photos, files, strict=True)], halves


def read(photo):
    return cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)


def write(file, pixels):
    file.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(file), pixels[..., ::-1])
    return file


def shifted_site(bench, shift, folder):
    """The errors on unseen photos and on ordinary portraits, by the number of labels; and the old false alarms."""
    files, halves = bench.shifted(shift, folder)
    features, there, ordinary = bench.features(files), Counter(), Counter()
    for half in 0, 1:
        with bench.site(folder / str(half)) as site:
            for count in 0, *LABELS:
                bench.review(site, count)
                adaptation = adapt_site(site) if count else None
                there[count] += bench.errors(features, halves != half, adaptation)
                ordinary[count] += bench.errors(bench.ordinary, (halves != half) & bench.portrait, adaptation)
    false_alarms = np.flatnonzero(bench.alarms(features) & ~bench.cat)
    return there, ordinary, [(files[index], bench.labels[index]) for index in false_alarms]


def shifts_table(bench, work):
    """Returns each site's false alarms."""
    right = bench.portraits_right()
    print(f"Errors are among {len(bench.photos)} photos. Before, {right:.1%} of the ordinary portraits were right.\n")
    print("| site | errors | after 100 labels | after 300 labels | ordinary portraits, after 100 and 300 |")
    print("|---|---|---|---|---|")
    false_alarms = {}
    views = np.random.default_rng(0).choice(bench.photos[bench.labels == "neither"], VIEWS, replace=False)
    for name, shift in shifts(list(map(read, views))).items():
        there, ordinary, false_alarms[name] = shifted_site(bench, shift, work / name)
        after = [f"{there[count]} ({there[count] / there[0] - 1:+.0%})" for count in LABELS]
        right = [f"{1 - ordinary[count] / bench.portrait.sum():.1%}" for count in LABELS]
        print(f"| {name} | {there[0]} | {' | '.join(after)} | {', '.join(right)} |", flush=True)
    return false_alarms.values()


def nuisances(bench, things, work):
    """Each thing that keeps firing is alone at a site, which labels its first five alarms. Yields what follows."""
    random = np.random.default_rng(0)
    for photo, label in things:
        folder, pixels = Path(tempfile.mkdtemp(dir=work)), read(photo)
        looks = [write(folder / f"{look}.jpg", another_look(pixels, random)) for look in range(LOOKS)]
        features = bench.features(looks)
        fired = np.flatnonzero(bench.alarms(features))
        if len(fired) < 2 * FEW:
            continue
        later = fired[FEW - 1] + 1
        for look in looks[later:]:
            look.unlink()
        with bench.site(folder) as site:
            site.labels.add([(each.id, label) for each in site.captures.all() if each.alarm])
            adaptation = adapt_site(site)
        before, after = (int(bench.alarms(features[later:], each).sum()) for each in (None, adaptation))
        yield before, after, bench.portraits_right(adaptation)


def nuisance_table(bench, false_alarms, work):
    def posters(among):
        photos = np.random.default_rng(0).permutation(bench.photos[bench.cat & among])
        return list(islice(nuisances(bench, zip(photos, repeat("neither")), work), POSTERS))

    kinds = {
        "false alarms of those sites": [
            each for site in false_alarms for each in islice(nuisances(bench, site, work), NUISANCES)
        ],
        "posters of cats in scenes": posters(~bench.portrait),
        "posters that are cats' portraits": posters(bench.portrait),
    }
    print("\n| what fires | gone after five labels | later alarms | ordinary portraits, at worst |\n|---|---|---|---|")
    for name, results in kinds.items():
        before, after, right = zip(*results, strict=True)
        print(f"| {name} | {after.count(0)} of {len(after)} | {sum(after)}, from {sum(before)} | {min(right):.1%} |")


def new_classes(bench, data, work):
    """Two breeds that look alike, and a third. The first is the positive class."""
    for breed in NEW_CLASSES:
        (folder := work / "breeds" / breed).mkdir(parents=True)
        for photo in sorted(data.glob(f"portraits/train/*/{breed}_*.jpg"))[:EACH]:
            shutil.copy(photo, folder)
    result = adapt_folder(work / "breeds", bench.old, positive=NEW_CLASSES[:1], out=work / "breeds.onnx")
    model, unseen = Classifier.load(result.model), [each for each in bench.photos if each.name.startswith(NEW_CLASSES)]
    right = sum(
        (model.score(open_photo(each)) >= result.threshold) == each.name.startswith(NEW_CLASSES[0]) for each in unseen
    )
    print(f"\nFrom {EACH} photos each of {', '.join(NEW_CLASSES)}: {right} of {len(unseen)} unseen ones are right.")


def timing(bench, work):
    """The whole command, from start to exit."""
    bench.shifted(infrared, work)
    with bench.site(work / "0") as site:
        bench.review(site, LABELS[-1])
    start = time.perf_counter()
    subprocess.run([EDGEGHOST, "adapt", "--site", site.path], check=True, capture_output=True)
    took, used = time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    print(f"edgeghost adapt took {took:.1f} s, and {used:.1f} s of CPU time, for {LABELS[-1]} labels.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", help="default: the shipped one")
    parser.add_argument("--time", action="store_true", help="only time the command")
    options = parser.parse_args()
    bench = Bench(options.data, options.model)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        timing(bench, work / "timed")
        if not options.time:
            nuisance_table(bench, shifts_table(bench, work), work)
            new_classes(bench, options.data, work)


if __name__ == "__main__":
    main()
