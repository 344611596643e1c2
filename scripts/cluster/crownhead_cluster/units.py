"""Quantities as people read and type them."""

import math
import re
from argparse import ArgumentTypeError


def parse_size(text: str) -> int:
    """Reads a size such as `16G` or `1.5GiB`. As for crownhead, units are powers of 1024."""
    found = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) *(?:([KMGT])I?)?B?", text.strip().upper())
    size = int(float(found[1]) * 1024 ** " KMGT".index(found[2] or " ")) if found else 0
    if size < 1:
        raise ArgumentTypeError("give a size such as 512M or 16G")
    return size


def parse_number(text: str) -> float:
    """Reads a finite number that is not negative."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ArgumentTypeError("give a number that is not negative, such as 30 or 0.5")
    return number


def parse_above_zero(text: str) -> float:
    number = parse_number(text)
    if number < 1e-3:
        raise ArgumentTypeError("give a number of at least 0.001")
    return number


def parse_count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("give a whole number")
    return int(text)


def parse_positive(text: str) -> int:
    if not 1 <= parse_count(text) <= 65535:
        raise ArgumentTypeError("give a whole number from 1 to 65535")
    return int(text)


def size(count: float) -> str:
    """A size in decimal units: `38.2 MB`."""
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} PB"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    if seconds < 7200:
        return f"{seconds / 60:.0f} min"
    if seconds < 360_000:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 86_400:.1f} days"
