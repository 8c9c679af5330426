import io
import os
import random
import struct
import zlib
from contextlib import suppress

import cv2
import numpy as np
import pillow_heif
import pytest
import simplejpeg
from PIL import Image, ImageOps

from edgeghost.errors import SourceError
from edgeghost.picture import resize
from edgeghost.sources import photo_formats
from edgeghost.sources.photos import find_photos, is_photo, open_photo

pillow_heif.register_heif_opener()
pytestmark = pytest.mark.filterwarnings("ignore:::PIL.Image", "ignore:::PIL.TiffImagePlugin")
ORANGE = (200, 100, 50)


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def pixels_of(photo):
    picture = open_photo(photo)
    return picture.scaled(picture.size)


def difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


def scene(width, height):
    """Smooth blobs, unlike under every turn and flip."""
    coarse = np.random.default_rng(0).integers(0, 256, (height // 24, width // 24, 3), np.uint8)
    return Image.fromarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC))


def oriented(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif.tobytes()


@pytest.mark.parametrize(
    ("name", "kind", "mode"),
    [
        ("a.JPG", "JPEG", "RGB"), ("a.jpg", "JPEG", "CMYK"), ("a.jpeg", "JPEG", "L"), ("a.jpg", "GIF", "P"),
        ("a.jpg", "BMP", "RGB"), ("a.png", "PNG", "P"), ("a.png", "PNG", "RGBA"), ("a.png", "PNG", "LA"),
        ("a.tif", "TIFF", "RGB"), ("a.tiff", "TIFF", "CMYK"), ("a.webp", "WEBP", "RGBA"), ("a.avif", "AVIF", "RGB"),
        ("a.heic", "HEIF", "RGB"), ("a.heif", "HEIF", "RGBA"), ("a.HIF", "HEIF", "RGB"), ("a.jpg", "HEIF", "RGB"),
        ("a.ppm", "PPM", "RGB"), ("a.jp2", "JPEG2000", "RGB"), ("猫/é 1 %d '\"<b>.jpg", "JPEG", "RGB"),
    ],
)  # fmt: skip
def test_every_ordinary_format_is_read(tmp_path, name, kind, mode):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    image = Image.new("RGB", (64, 48), ORANGE).convert(mode, palette=Image.Palette.ADAPTIVE)
    path.write_bytes(encoded(image, kind))
    assert is_photo(path)
    assert find_photos(tmp_path) == [path]
    pixels = pixels_of(path)
    assert (pixels.shape, pixels.dtype) == ((48, 64, 3), np.uint8)
    assert difference(pixels, 124 if mode[0] == "L" else ORANGE) < 3


@pytest.mark.parametrize(
    ("suffix", "value"),
    [
        (".png", np.uint16([32896])), (".png", np.uint16([32896] * 3)), (".tiff", np.uint16([32896])),
        (".tiff", np.uint16([32896] * 3)), (".pgm", np.uint16([32896])), (".tiff", np.float32([0.502])),
    ],
)  # fmt: skip
def test_deep_pictures_are_scaled_and_not_clipped(suffix, value):
    assert (pixels_of(cv2.imencode(suffix, np.tile(value, (8, 8, 1)))[1].tobytes()) == 128).all()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
def test_every_orientation_comes_out_upright(kind, orientation):
    stored = scene(96, 64)
    data = encoded(stored, kind, exif=oriented(orientation), **({} if kind == "TIFF" else {"quality": 95}))
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(encoded(stored, "PNG", exif=oriented(orientation)))))
    assert open_photo(data).size == upright.size
    assert difference(pixels_of(data), upright) < 5


@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize("method", ["area", "bilinear", "bicubic", "linear"])
def test_a_jpeg_decoded_small_gives_what_the_whole_one_would(method, orientation):
    full = (2000, 1000) if method == "area" else (2001, 1003)  # The area filter drops an odd last row.
    data = encoded(scene(*full), "JPEG", quality=95, exif=oriented(orientation))
    whole = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    size = (whole.width // 10, whole.height // 10)
    expected = resize(np.asarray(whole), size, method)
    assert difference(open_photo(data).scaled(size, method), expected) < 0.7


def test_a_large_jpeg_is_decoded_once_and_small_for_the_model_and_the_stored_picture(monkeypatch):
    decoded, decode = [], simplejpeg.decode_jpeg
    monkeypatch.setattr(simplejpeg, "decode_jpeg", lambda *a, **k: decoded.append(decode(*a, **k)) or decoded[-1])
    picture = open_photo(encoded(Image.new("L", (4000, 3000)), "JPEG"))
    assert picture.scaled((448, 320)).shape == (320, 448, 3)
    assert picture.within(960).shape == (720, 960, 3)
    assert [pixels.shape for pixels in decoded] == [(750, 1000, 3)]


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_checkerboard_is_flat_grey(kind):
    board = Image.fromarray((np.indices((1080, 1920)).sum(axis=0) % 2 * 255).astype(np.uint8))
    assert np.abs(open_photo(encoded(board, kind, quality=100)).scaled((384, 224)) - 127.5).max() < 4


def test_stray_bytes_trailers_and_broken_exif_do_no_harm():
    data = encoded(scene(96, 64), "JPEG")
    stray = data.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1)
    bad_exif = encoded(scene(96, 64), "JPEG", exif=b"Exif\0\0II*\0\xff\xff\xff\xff")
    for variant in (stray, data + b"a phone's video", bad_exif):
        assert difference(pixels_of(variant), pixels_of(data)) < 0.5


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "BMP", "AVIF", "HEIF"])
def test_a_file_cut_short_is_named(tmp_path, kind):
    data = encoded(scene(240, 240), kind)
    (tmp_path / "cut.jpg").write_bytes(data[: len(data) * 2 // 3])
    with pytest.raises(SourceError, match=r"cut\.jpg is"):
        pixels_of(tmp_path / "cut.jpg")


def test_a_jpeg_that_ends_early_is_not_filled_with_grey():
    data = encoded(scene(240, 240), "JPEG")
    with pytest.raises(SourceError, match="damaged"):
        pixels_of(data[: len(data) // 2] + b"\xff\xd9")


def test_what_is_no_photo_is_named(tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n")
    os.mkfifo(tmp_path / "pipe.jpg")
    for name, cause in {"empty": "empty", "text": "no picture", "pipe": "isn't a file", "gone": "No such"}.items():
        with pytest.raises(SourceError, match=f"{name}.jpg .*{cause}"):
            open_photo(tmp_path / f"{name}.jpg")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF"])
def test_random_damage_gives_pixels_or_a_source_error(kind):
    chance, read = random.Random(0), 0
    original = encoded(scene(48, 48), kind)
    for _ in range(40):
        data = bytearray(original)
        data[chance.randrange(40, len(data))] = chance.randrange(256)
        with suppress(SourceError):
            assert open_photo(bytes(data)).scaled((8, 8)).shape == (8, 8, 3)
            read += 1
    assert read or kind == "PNG"  # Its checksums catch every change.


@pytest.mark.parametrize("side", [18_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    png = bytearray(encoded(Image.new("1", (8, 8)), "PNG"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    jpeg = encoded(Image.new("L", (9, 9)), "JPEG").replace(b"\0\x09\0\x09", struct.pack(">HH", side, side))
    for data in (bytes(png), jpeg):
        with pytest.raises(SourceError, match="limit of 300 megapixels"):
            open_photo(data)


def test_a_200_megapixel_photo_is_ordinary():
    picture = open_photo(encoded(Image.new("L", (16320, 12240), 99), "JPEG"))
    assert picture.size == (16320, 12240)
    assert (picture.within(960) == 99).all()


def test_a_large_photo_in_another_format_is_kept_reduced(monkeypatch):
    monkeypatch.setattr(photo_formats, "LARGE", 200_000)
    image = scene(600, 1200)
    picture = open_photo(encoded(image, "BMP"))
    assert picture.size == (600, 1200)
    assert difference(picture.scaled((150, 300)), image.reduce(4)) < 1


def test_a_folder_is_listed_in_natural_order_without_system_files(tmp_path):
    photos = ["a2.png", "A10.JPG", "day 9/1.jpg", "day 10/1.jpg", "z.heic"]
    others = [".DS_Store", "._a.jpg", "Thumbs.db", "notes.txt", "jpg", "__MACOSX/a.jpg", ".thumbnails/a.jpg"]
    for name in photos + others:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "day 9" / "loop").symlink_to(tmp_path)
    assert find_photos(tmp_path) == [tmp_path / name for name in photos]
    with pytest.raises(SourceError, match="missing can't be read"):
        find_photos(tmp_path / "missing")


def test_the_exif_examples_all_show_the_same_picture(data):
    photos = find_photos(data / "formats" / "exif")
    upright = open_photo(photos[0]).within(300)
    assert len(photos) == 8
    assert all(difference(open_photo(photo).within(300), upright) < 2 for photo in photos)


def test_pngsuite_reads_as_opencv_reads_it(data):
    photos = find_photos(data / "formats" / "pngsuite")
    assert len(photos) > 150
    for photo in photos:
        assert np.abs(pixels_of(photo) - cv2.imread(photo)[..., ::-1].astype(int)).max() <= 1, photo.name
