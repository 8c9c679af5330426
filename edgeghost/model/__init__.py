"""An ONNX file as a classifier."""

from edgeghost.model.classifier import Classifier, Prediction
from edgeghost.model.facts import Fact

__all__ = ["Classifier", "Fact", "Prediction"]
