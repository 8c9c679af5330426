import shutil
import ssl
import subprocess

import numpy as np
import pytest
from support.programs import need
from support.receivers import certificate
from support.streams import MjpegCamera
from support.videos import red, red_video, write_photo, write_video

from edgeghost.errors import InputError, SourceError
from edgeghost.picture import ArrayPicture
from edgeghost.sources.framing import Framing
from edgeghost.sources.opening import open_source
from edgeghost.sources.video import redact

QUARTERS = np.kron([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.ones((32, 48, 1))).astype(np.uint8)


def frames(path):
    return list(open_source(path).frames())


def first_pixels(path):
    return frames(path)[0].picture.within(10_000)


def distance(one, other):
    assert one.shape == other.shape
    return np.median(np.abs(one.astype(int) - other).max(axis=2))


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("b.mkv", "libx264", "yuv420p10le"),
        ("c.MOV", "libx265", "yuv420p10le"),
        ("d.mkv", "libsvtav1", "yuv420p"),
        ("e.webm", "libvpx-vp9", "yuv420p"),
        ("f.mkv", "mjpeg", "yuvj422p"),
        ("猫 é %d 'x':<b>.mp4", "libx264", "yuv444p"),
    ],
)
def test_every_codec_gives_every_frame_in_the_right_colours(tmp_path, name, codec, pixels):
    read = frames(write_video(tmp_path / name, [QUARTERS] * 5, codec=codec, pixels=pixels))
    assert [frame.number for frame in read] == list(range(5))
    assert distance(read[-1].picture.scaled((96, 64)), QUARTERS) <= 5


@pytest.mark.parametrize("tags", ["bt709 -color_range tv", "bt709 -color_range pc", "smpte170m -color_range tv"])
def test_the_colour_matrix_and_range_are_honoured(tmp_path, tags):
    space, _, levels = tags.split()
    photo, video = write_photo(tmp_path / "red.png", red(0.8)), tmp_path / "red.mp4"
    convert = f"scale=out_color_matrix={space}:out_range={levels},format=yuv420p"
    subprocess.run(
        [need("ffmpeg"), "-v", "error", "-i", photo, "-vf", convert, "-colorspace", *tags.split(), video], check=True
    )
    assert distance(frames(video)[0].picture.scaled((16, 16)), red(0.8, (16, 16))) <= 3


def test_offsets_follow_the_time_stamps(tmp_path):
    video = red_video(tmp_path / "gaps.mkv", [0.1] * 4, offsets=[7, 7.1, 7.2, 12])
    assert [frame.offset for frame in frames(video)] == [0, 0.1, 0.2, 5]


def test_a_bare_stream_without_time_stamps_is_paced_by_its_rate(tmp_path):
    offsets = [frame.offset for frame in frames(red_video(tmp_path / "bare.h264", [0.1] * 4))]
    assert offsets[0] == 0
    assert np.diff(offsets).min() > 0


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rotation_tag_is_shown_as_ffmpeg_shows_it(tmp_path, degrees):
    ffmpeg, tagged, shown = [need("ffmpeg"), "-v", "error", "-i"], tmp_path / "tagged.mp4", tmp_path / "shown.png"
    plain = write_video(tmp_path / "plain.mp4", [QUARTERS])
    subprocess.run([*ffmpeg, plain, "-c", "copy", "-metadata:s:v", f"rotate={degrees}", tagged], check=True)
    subprocess.run([*ffmpeg, tagged, shown], check=True)
    assert distance(first_pixels(tagged), first_pixels(shown)) <= 5


@pytest.mark.parametrize("method", ["area", "bilinear", "bicubic"])
def test_a_checkerboard_is_flat_grey_when_shrunk(tmp_path, method):
    board = np.repeat((np.indices((1080, 1920)).sum(axis=0) % 2 * 255).astype(np.uint8)[..., None], 3, axis=2)
    video = write_video(tmp_path / "board.mkv", [board], options={"crf": "0", "preset": "ultrafast"})
    assert np.abs(frames(video)[0].picture.scaled((224, 224), method).astype(int) - 127).max() < 8


def test_a_video_without_frames_names_its_codec(tmp_path):
    video = red_video(tmp_path / "blank.mp4", [0.5] * 3)
    data = video.read_bytes()
    start, end = data.index(b"mdat") + 4, data.index(b"moov") - 4
    video.write_bytes(data[:start] + bytes(end - start) + data[end:])
    with pytest.raises(SourceError, match="no frame of its h264"):
        frames(video)


@pytest.mark.parametrize(("name", "content"), [("a.mp4", b""), ("b.mp4", b"junk" * 99), ("c.txt", b"notes\n" * 999)])
def test_what_is_no_video_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=name):
        frames(tmp_path / name)


@pytest.mark.parametrize(
    "options",
    [
        "-pix_fmt yuv420p",
        "-pix_fmt yuv420p -colorspace bt709",
        "-pix_fmt yuv420p -color_range pc -colorspace bt709",
        "-c:v mjpeg -pix_fmt yuvj422p",
    ],
)
def test_the_quick_way_to_half_size_gives_the_same_colours(tmp_path, options):
    still, clip = write_photo(tmp_path / "a.png", np.tile(QUARTERS[:, :92] // 2 + 30, (2, 1, 1))), tmp_path / "a.mkv"
    subprocess.run([need("ffmpeg"), "-v", "error", "-i", still, *options.split(), clip], check=True)
    picture = frames(clip)[0].picture
    assert distance(picture.scaled((46, 64)), picture.scaled((46, 64), "bilinear")) == 0


def test_a_copy_has_the_same_origin_and_another_video_does_not(tmp_path):
    one, other = red_video(tmp_path / "one.mp4", [0.2] * 3), red_video(tmp_path / "other.mp4", [0.3] * 3)
    copy = shutil.copy(one, tmp_path / "copy.mp4")
    assert frames(one)[0].origin == frames(copy)[0].origin != frames(other)[0].origin


@pytest.mark.filterwarnings("error")
def test_a_camera_behind_tls_is_read_only_once_its_certificate_is_trusted(tmp_path, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(own := certificate(tmp_path, "camera"))
    with MjpegCamera(tls=tls) as camera:
        with pytest.raises(SourceError, match="certificate"):
            open_source(camera.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(own))
        assert next(open_source(camera.url).frames()).picture.size == (64, 64)


def test_metadata_that_is_not_utf8_does_no_harm(tmp_path):
    clip = red_video(tmp_path / "plain.mkv", [0.2] * 3)
    clip.write_bytes(clip.read_bytes().replace(b"Lavf", b"\xc3\xa8\xff\xfe"))
    assert len(frames(clip)) == 3


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://user:secret@host:554/live", "rtsp://host:554/live"),
        ("rtsp://user:se@cr/e?t#@host/live", "rtsp://host/live"),
        ("http://host/video.cgi?user=admin&pwd=secret", "http://host/video.cgi"),
        ("http://host/video.cgi?mail=a@b.example&pwd=secret", "http://b.example&"),
        ("rtsp://host/user=admin_password=secret_channel=1", "rtsp://host/"),
    ],
)
def test_an_address_is_shown_without_its_secrets(url, shown):
    assert redact(url) == shown


@pytest.mark.parametrize(
    ("rotate", "crop", "expected"),
    [
        (90, "", np.rot90(QUARTERS, -1)),
        (270, "", np.rot90(QUARTERS)),
        (0, "48,0,48,32", QUARTERS[:32, 48:]),
        (90, "0, 0.5, 1, 0.5", np.rot90(QUARTERS, -1)[48:]),
    ],
)
def test_framing_turns_and_then_crops(rotate, crop, expected):
    picture = Framing.parse(rotate, crop).picture(ArrayPicture(QUARTERS))
    assert np.array_equal(picture.within(1000), expected)
    for size in [(8, 8), (7, 13), (200, 100)]:
        assert distance(picture.scaled(size), ArrayPicture(np.ascontiguousarray(expected)).scaled(size)) == 0


@pytest.mark.parametrize(("rotate", "crop"), [(45, ""), (0, "1,2,3"), (0, "a,b,c,d"), (0, "0,0,0,5"), (0, "0,0,nan,5")])
def test_framing_that_makes_no_sense_is_refused(rotate, crop):
    with pytest.raises(InputError, match=r"--rotate|--crop"):
        Framing.parse(rotate, crop)
