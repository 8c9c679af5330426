"""Made-up tables and folders of labelled scores, whose right answers are known."""

import numpy as np
from PIL import Image

CATS = [0.21, 0.43, 0.55, 0.6, *(round(0.7 + 0.01 * (index % 30), 2) for index in range(96))]
DOGS = [0.91, 0.83, 0.79, 0.75, 0.72, *[0.6] * 5, *[0.5] * 5, *(round(0.01 * (index % 45), 2) for index in range(85))]
ROWS = [
    (f"photo-{number}.jpg", label, score)
    for number, (label, score) in enumerate([*(("cat", each) for each in CATS), *(("dog", each) for each in DOGS)], 1)
]
MATRIX = {"tp": 98, "fn": 2, "fp": 15, "tn": 85}


def table_text(rows=ROWS, header=("file", "label", "score"), separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in [header, *rows])


def save_table(path, rows=ROWS, header=("file", "label", "score")):
    path.write_text(table_text(rows, header), encoding="utf-8")
    return path


def save_photo(path, red, green=0.0):
    """A flat picture that `redness_model` scores as `red`, or on its second channel as `green`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.full((24, 32, 3), [round(255 * red), round(255 * green), 0], np.uint8)).save(path)
    return path
