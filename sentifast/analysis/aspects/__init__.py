"""What texts are about, and what they say of each thing."""

from sentifast.analysis.aspects.discovery import find_aspects
from sentifast.analysis.aspects.mentions import Mentions, aspects

__all__ = ["Mentions", "aspects", "find_aspects"]
