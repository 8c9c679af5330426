"""Live sources on loopback: a real RTSP server, and an MJPEG camera that a test can stall, freeze or unplug."""

import itertools
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.programs import free_port, listening, need, running, wait_for
from support.videos import red

from edgeghost.picture import encode_jpeg


@contextmanager
def rtsp_server(folder, port):
    config = folder / "mediamtx.yml"
    users = "[{user: crew, pass: s3cr3t, permissions: [{action: publish}, {action: read}]}]"
    off = "".join(f"{name}: no\n" for name in ("rtmp", "hls", "webrtc", "srt"))
    config.write_text(
        f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\n"
        f"{off}authInternalUsers: {users}\npaths: {{all_others: }}\n"
    )
    with running(need("mediamtx"), config, cwd=folder, stdout=subprocess.DEVNULL) as server:
        wait_for(lambda: listening(port))
        yield server


@contextmanager
def rtsp_stream(folder, video, port=None):
    """A video, looping at its own pace. Yields its address, with a password, and the server's process."""
    port = port or free_port()
    url = f"rtsp://crew:s3cr3t@127.0.0.1:{port}/feed"
    publish = ["-v", "quiet", "-nostdin", "-re", "-stream_loop", "-1", "-i", video, "-c:v", "copy", "-an"]
    with (
        rtsp_server(folder, port) as server,
        running(need("ffmpeg"), *publish, "-rtsp_transport", "tcp", "-f", "rtsp", url),
    ):
        probe = [need("ffprobe"), "-v", "quiet", "-rtsp_transport", "tcp", "-analyzeduration", "1", url]
        wait_for(lambda: subprocess.run(probe, check=False).returncode == 0)
        yield url, server


class MjpegCamera(ThreadingHTTPServer):
    """Sends red frames with a little noise. Set `score`, and `mode` to live, stalled, frozen or unplugged."""

    def __init__(self, score=0.2, fps=30, tls=None):
        super().__init__(("127.0.0.1", 0), _Sender)
        self.score, self.fps, self.mode = score, fps, "live"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/video"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.mode = "unplugged"
        self.shutdown()
        self.server_close()

    def picture(self, number):
        pixels = red(self.score)
        if self.mode == "live":
            pixels[:8, :8, 2] += number % 2 * 4
        return encode_jpeg(pixels, quality=98)


class _Sender(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server
        if camera.mode == "unplugged":
            return self.send_error(503)
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            for number in itertools.takewhile(lambda _: camera.mode != "unplugged", itertools.count()):
                if camera.mode != "stalled":
                    jpeg = camera.picture(number)
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                    self.wfile.write(head.encode() + jpeg + b"\r\n")
                time.sleep(1 / camera.fps)
        return None

    def log_message(self, *_):
        pass
