"""An ONNX file as a classifier."""
