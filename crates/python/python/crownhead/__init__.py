"""A checkers solver: endgame tables, position values and checkable proofs.

>>> db = crownhead.Database("tables")
>>> db.query("W:WK19,K23:B12,K28")["value"]
'win'
"""

from crownhead._errors import (
    DamagedTableError,
    Error,
    FewMatchesWarning,
    FileError,
    MissingTableError,
    NoTablesWarning,
    OutOfMemoryError,
    PositionError,
    RequestError,
)
from crownhead._native import (
    VARIANTS,
    Database,
    Position,
    Positions,
    __version__,
    map_tables,
    squares,
)
from crownhead._types import Best, Candidate, FoundPosition, Progress, Query, ValuedMove

__all__ = [
    "VARIANTS",
    "Best",
    "Candidate",
    "DamagedTableError",
    "Database",
    "Error",
    "FewMatchesWarning",
    "FileError",
    "FoundPosition",
    "MissingTableError",
    "NoTablesWarning",
    "OutOfMemoryError",
    "Position",
    "PositionError",
    "Positions",
    "Progress",
    "Query",
    "RequestError",
    "ValuedMove",
    "__version__",
    "map_tables",
    "squares",
]
