"""Progress on standard error: one changing line on a terminal, else a line now and then."""

import sys
import time

PLAIN_INTERVAL_SECONDS = 5
ERASE_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._is_terminal = sys.stderr.isatty()
        self._started = self._last_line = time.monotonic()

    def seconds(self) -> float:
        return time.monotonic() - self._started

    def show(self, state: str) -> None:
        if self._is_terminal:
            self._write(ERASE_LINE + state)
        elif time.monotonic() - self._last_line >= PLAIN_INTERVAL_SECONDS:
            self._last_line = time.monotonic()
            self._write(state + "\n")

    def note(self, text: str) -> None:
        """Prints a remark that stays."""
        self.clear()
        self._write(text + "\n")

    def warn(self, lines: str) -> None:
        """Prints whole lines, even if the run is quiet."""
        self.clear()
        print(lines, end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._is_terminal:
            self._write(ERASE_LINE)

    def _write(self, text: str) -> None:
        if not self._quiet:
            print(text, end="", file=sys.stderr, flush=True)
