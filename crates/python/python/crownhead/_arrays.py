"""Checks columns of bitboards, and packs them for the native probe."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead._errors import RequestError

COLUMNS = ("white", "black", "kings", "royals", "white_to_move")
EXPECTED = "the columns white, black, kings and white_to_move, or a list of positions"


def pack(positions: Any) -> NDArray[np.uint64] | None:
    """A new array with a row of COLUMNS for each position, or None for a list of positions."""
    if isinstance(positions, str | bytes):
        raise TypeError(f"a batch is {EXPECTED}; for one position, use query or a list of one")
    if hasattr(positions, "keys"):
        names = tuple(positions.keys())
    elif hasattr(positions, "__array__"):
        positions = np.asanyarray(positions)
        names = positions.dtype.names or ()
        if positions.dtype.kind in "OUT" and positions.ndim == 1:
            return None
        if not names:
            found = f"an array of {positions.dtype} with shape {positions.shape}"
            raise TypeError(f"a batch is {EXPECTED}, not {found}")
    else:
        return None
    if missing := [name for name in COLUMNS if name not in names and name != "royals"]:
        raise RequestError(f"a batch is {EXPECTED}, but this lacks {', '.join(missing)}")
    columns = {name: checked(name, positions[name]) for name in COLUMNS if name in names}
    packed = np.zeros((len(columns["white"]), len(COLUMNS)), np.uint64)
    for name, column in columns.items():
        if len(column) != len(packed):
            raise RequestError(f"{name} has {len(column)} rows, but white has {len(packed)}")
        packed[:, COLUMNS.index(name)] = column
    return packed


def checked(name: str, given: Any) -> NDArray[Any]:
    """A column whose numbers all stay the same as uint64."""
    column = np.asarray(given)
    # NumPy makes floats of a list that mixes signed integers with those that need all 64 bits.
    is_list = column.dtype.kind == "f" and isinstance(given, list | tuple)
    if is_list and all(isinstance(number, int | np.integer) and number >= 0 for number in given):
        column = np.array(given, np.uint64)
    if column.ndim != 1:
        raise RequestError(f"{name} has shape {column.shape}, but must have one dimension")
    if column.size and column.dtype.kind not in ("uib" if name == "white_to_move" else "ui"):
        raise TypeError(f"{name} holds {column.dtype}, but must hold integers, such as uint64")
    if column.dtype.kind == "i" and (column < 0).any():
        raise RequestError(f"row {np.argmax(column < 0)}: {name} is negative")
    if isinstance(given, np.ma.MaskedArray) and given.mask.any():
        raise RequestError(f"row {np.argmax(given.mask)}: {name} is masked")
    return column
