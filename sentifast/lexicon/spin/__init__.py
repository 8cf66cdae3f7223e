"""The spin model, which spreads polarity from seed words through a graph."""

from sentifast.lexicon.spin.model import SpinModel

__all__ = ["SpinModel"]
