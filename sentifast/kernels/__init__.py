"""Kernels on plain arrays, enough to drive someone else's training loop or autograd."""

from sentifast.kernels.gradients import (
    SemanticGradients,
    SentimentGradients,
    log_normalizer,
    semantic_gradients,
    sentiment_gradients,
)
from sentifast.kernels.newton import newton_theta
from sentifast.kernels.spin import mean_field

__all__ = [
    "SemanticGradients",
    "SentimentGradients",
    "log_normalizer",
    "mean_field",
    "newton_theta",
    "semantic_gradients",
    "sentiment_gradients",
]
