"""The programs that `speed.py` holds EdgeGhost against, written as their users write them.

    python benchmarks/peers.py export FOLDER
    python benchmarks/peers.py plain|ultralytics MODEL SOURCE [PACE]

They need: pip install torch timm ultralytics onnx onnxscript onnxruntime. Untrained weights cost what trained ones do.
"""

import os
import sys
import time
from pathlib import Path

os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "YOLO_OFFLINE": "True", "YOLO_AUTOINSTALL": "False"}


def export(folder):
    import timm
    import torch
    from ultralytics import YOLO, settings

    settings.update({"sync": False})
    os.chdir(folder)
    network = timm.create_model("mobilenetv4_conv_small", num_classes=3).eval()
    torch.onnx.export(network, (torch.zeros(1, 3, 224, 224),), "mobilenetv4.onnx", external_data=False)
    YOLO("yolo11n-cls.yaml").export(format="onnx", imgsz=224, simplify=False)


def pictures(source, pace):
    """A folder's photos or a video's frames, no faster than `pace` a second."""
    import cv2

    if Path(source).is_dir():
        yield from (cv2.imread(str(path)) for path in sorted(Path(source).iterdir()))
        return
    video, due = cv2.VideoCapture(source), None
    while (frame := video.read()[1]) is not None:
        yield frame
        if pace:
            due = (due or time.monotonic()) + 1 / pace
            time.sleep(max(0, due - time.monotonic()))


def plain(model, source, pace=0, size="224x224"):
    """OpenCV and onnxruntime with their defaults."""
    import cv2
    import numpy as np
    import onnxruntime

    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    (port,) = session.get_inputs()
    mean, std = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
    for frame in pictures(source, float(pace)):
        pixels = cv2.cvtColor(cv2.resize(frame, [int(side) for side in size.split("x")]), cv2.COLOR_BGR2RGB)
        if "uint8" not in port.type:
            pixels = ((pixels.astype(np.float32) / 255 - mean) / std).transpose(2, 0, 1)
        session.run(None, {port.name: pixels[None]})


def ultralytics(model, source, pace=0):
    from ultralytics import YOLO

    network = YOLO(model, task="classify")
    if float(pace):
        for frame in pictures(source, float(pace)):
            network.predict(frame, imgsz=224, verbose=False)
    else:
        for _ in network.predict(source, imgsz=224, stream=True, verbose=False):
            pass


if __name__ == "__main__":
    {"export": export, "plain": plain, "ultralytics": ultralytics}[sys.argv[1]](*sys.argv[2:])
