"""`kill -9` at random moments, on one site, checking every promise after each.

Run: python -m benchmarks.kills [--times 200]
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.kills import kill_and_check
from support.models import redness_model
from support.videos import red_video


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=200)
    times, chance = parser.parse_args().times, random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        site, model = Path(scratch, "site"), Path(scratch, "model.onnx")
        redness_model(model)
        video = red_video(Path(scratch, "feed.mp4"), ([0.1] * 12 + [0.9] * 12) * 50, fps=30)
        kills = [kill_and_check(site, video, model, chance.uniform(0, 1.5)) for _ in range(times)]
    print(f"{times} kills: the site was sound and every picture whole each time.")
    print(f"{sum(kill.labels for kill in kills):,} acknowledged labels, and as many thresholds: none lost.")
    print(f"Most scores lost at one kill: {max(kill.seconds_lost for kill in kills):.2f} s.")


if __name__ == "__main__":
    main()
