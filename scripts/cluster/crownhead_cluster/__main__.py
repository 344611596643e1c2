"""The entry point."""

import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from . import arguments, build
from .connection import connect
from .errors import FAULT, DriverError
from .forecast import forecast
from .overhead import overhead
from .program import Program
from .progress import Progress
from .prove import prove
from .runner import Runner


@contextmanager
def open_runner(options: Namespace, program: Program) -> Iterator[Runner]:
    progress = Progress(options.quiet)
    try:
        with connect(options) as client:
            yield Runner(client, program, progress, options.retries, options.wait)
    finally:
        progress.clear()


def run(options: Namespace, rest: list[str]) -> int:
    program = Program(options.crownhead)
    if options.command == "forecast":
        return forecast(program, options, rest)
    if options.command == "overhead":
        return overhead(program, rest, options.json)
    if options.command == "prove":
        with open_runner(options, program) as runner:
            return prove(runner, options, rest)
    # Planning comes first, so that a bad request starts no cluster.
    jobs = build.plan(program, rest, options.threads)
    with open_runner(options, program) as runner:
        return build.build(runner, jobs, options.json)


def main() -> int:
    try:
        return run(*arguments.parse(sys.argv[1:]))
    except (DriverError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return error.status if isinstance(error, DriverError) else FAULT
    except KeyboardInterrupt:
        print("Interrupted; the same command resumes", file=sys.stderr)
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main())
