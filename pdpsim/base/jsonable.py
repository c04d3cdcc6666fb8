"""Results as strict JSON holds them: text for keys, plain lists, null for what is not finite."""

import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np


def jsonable(value: Any) -> Any:
    """Return what `json.loads` would give back for this value, once it was written as JSON."""
    if isinstance(value, np.ndarray | np.generic):
        return from_numpy(value)
    if isinstance(value, Mapping):
        return {as_text(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, str | os.PathLike):
        return as_text(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def from_numpy(values: Any) -> Any:
    """Return an array or a NumPy number as plain values, with None for what is not finite."""
    if values.dtype.kind not in "biuf":  # words or objects, which are mended one by one
        return jsonable(values.tolist())
    finite = np.isfinite(values)
    if finite.all():
        return values.tolist()
    return np.where(finite, values, np.array(None)).tolist()


def as_text(value: object) -> str:
    """Spell out a key or a name. In a file's name, bytes that are no text become `?`."""
    return str(value).encode(errors="replace").decode()
