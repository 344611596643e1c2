"""The package's exceptions."""

from collections.abc import Sequence
from typing import Any


class Error(Exception):
    """A failure, with its `cause`, and the `remedies` that would put it right."""

    #: What `prove` had proved when a file could not be written.
    result: dict[str, Any] | None = None

    def __init__(self, cause: str, remedies: Sequence[str] = ()) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedies = list(remedies)

    def __str__(self) -> str:
        return "; ".join([self.cause, *self.remedies])

    def __reduce__(self) -> tuple[type["Error"], tuple[str, list[str]]]:
        return type(self), (self.cause, self.remedies)


class PositionError(Error, ValueError):
    """A position or a move cannot be read, is not legal, or has too many forced captures."""


class RequestError(Error, ValueError):
    """An argument makes no sense, or cannot be met here."""


class MissingTableError(Error):
    """A table that the job needs is not there."""


class DamagedTableError(Error):
    """A table is damaged or wrong, or cannot be read."""


class OutOfMemoryError(Error, MemoryError):
    """The job does not fit its memory."""


class FileError(Error, OSError):
    """A file other than a table cannot be read or written."""


class FewMatchesWarning(UserWarning):
    """No position passed the filters, or fewer than were asked for."""


class NoTablesWarning(UserWarning):
    """The directory has no tables of the game, and the job goes on without any."""
