"""Calls crownhead on this machine, and reads the jobs that it lists."""

import json
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import FAULT, UNSETTLED, USAGE, DriverError
from .remote import run_tethered

Line = dict[str, Any]
RELEASE_BUILD = Path(__file__).resolve().parents[3] / "target" / "release" / "crownhead"


@dataclass(frozen=True)
class Job:
    """One call of crownhead."""

    id: str
    needs: list[str]
    args: list[str]
    memory_bytes: int
    positions: int

    @classmethod
    def parse(cls, line: Line) -> "Job":
        positions = line.get("positions", 0)
        return cls(line["id"], line["needs"], line["args"], line["memory_bytes"], positions)


class Program:
    """The crownhead executable. Workers must have it at the same path."""

    def __init__(self, named: str | None) -> None:
        candidates = [named] if named else ["crownhead", str(RELEASE_BUILD)]
        found = next(filter(None, map(shutil.which, candidates)), None)
        if found is None:
            sought = " or ".join(candidates)
            raise DriverError(f"there is no program {sought}; name it with --crownhead", USAGE)
        self.path = str(Path(found).absolute())

    def command(self, args: Sequence[str]) -> list[str]:
        return [self.path, *args, "--json", "--quiet"]

    def call(
        self, args: Sequence[str], warn: Callable[[str], object] = sys.stderr.write
    ) -> tuple[int, list[Line]]:
        """The exit status and the output of a command that did not fail.

        It runs quietly, so whatever it still writes to standard error is a warning.
        """
        ended = run_tethered(self.command(args))
        if ended.returncode not in (0, UNSETTLED):
            message = ended.stderr.strip().removeprefix("error: ")
            message = message or f"crownhead {args[0]} {ending(ended.returncode)}"
            raise DriverError(message, USAGE if ended.returncode == USAGE else FAULT)
        if ended.stderr:
            warn(ended.stderr)
        try:
            return ended.returncode, [json.loads(line) for line in ended.stdout.splitlines()]
        except ValueError:
            raise DriverError(f"{self.path} {args[0]} printed something other than JSON") from None


def ending(status: int) -> str:
    """How a process ended."""
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
