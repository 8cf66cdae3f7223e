"""Kernels on plain arrays, enough to drive someone else's training loop or autograd."""

from sentifast.kernels.spin import mean_field

__all__ = ["mean_field"]
