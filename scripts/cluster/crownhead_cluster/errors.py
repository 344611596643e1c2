"""The errors that end a run. Exit statuses mean what they do for crownhead."""

FAULT = 1
USAGE = 2
UNSETTLED = 3


class DriverError(Exception):
    """A message for the user, and the exit status that goes with it."""

    def __init__(self, message: str, status: int = FAULT) -> None:
        super().__init__(message)
        self.status = status


class MissingNeedError(DriverError):
    """A job lacks a file that an earlier job made, so only running that one again can help."""
