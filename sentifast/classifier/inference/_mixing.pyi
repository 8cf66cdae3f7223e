from typing import Any

class Mixer:
    def __init__(self, prior: Any) -> None: ...
