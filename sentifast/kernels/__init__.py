"""Kernels on plain arrays, enough to drive someone else's training loop or autograd."""
