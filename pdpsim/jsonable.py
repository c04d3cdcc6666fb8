"""Results as strict JSON holds them: plain lists, and null for what is not finite."""

import math
from typing import Any

import numpy as np


def jsonable(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        finite = np.isfinite(value) if value.dtype.kind == "f" else np.True_
        return (value if finite.all() else np.where(finite, value, np.array(None))).tolist()
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, str):  # a file's name may hold bytes that are no text
        return value.encode(errors="replace").decode()
    return None if isinstance(value, float) and not math.isfinite(value) else value
