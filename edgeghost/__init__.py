"""Run an ONNX classifier on a camera, label captures in the field, and get a threshold you can trust."""

import os

__version__ = "0.1.0"

# onnxruntime reads this when it is imported; without it, it stores a device id and sends telemetry.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
