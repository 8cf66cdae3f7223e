from typing import Any

from sentifast.text._texts import Texts

def of_arrow(column: Any) -> Texts | None: ...
