"""The driver's command line. What it does not know goes to crownhead."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import partial

from .units import parse_above_zero, parse_count, parse_number, parse_positive, parse_size

PLAN_OPTIONS = "Other options, such as --pieces, --variant and --db, go to `crownhead plan`."
COMMANDS = {
    "build": ("Build tables", PLAN_OPTIONS),
    "prove": (
        "Prove a position",
        "The position and other options, such as --out and --db, go to `crownhead prove`.",
    ),
    "forecast": ("Estimate a build on clusters of several sizes", PLAN_OPTIONS),
    "overhead": (
        "Measure the CPU time of a build on two workers against that of `generate`",
        "Other options, such as --pieces, go to both builds.",
    ),
}


def parse(words: Sequence[str]) -> tuple[Namespace, list[str]]:
    """The driver's options, and the words that are left for crownhead."""
    parser = ArgumentParser("scripts/cluster/run", description="Runs crownhead on a Dask cluster.")
    subparsers = parser.add_subparsers(dest="command", required=True)
    commands = {
        name: subparsers.add_parser(
            name, help=summary, description=f"{summary}. {rest}", allow_abbrev=False
        )
        for name, (summary, rest) in COMMANDS.items()
    }
    for command in commands.values():
        _add_common(command)
    _add_cluster(commands["build"])
    _add_cluster(commands["prove"])
    _option(commands["build"], "--threads N", "the threads of each job", parse_positive, "1")
    _add_proof(commands["prove"])
    _add_model(commands["forecast"])
    options, rest = parser.parse_known_args(words)
    if getattr(options, "scheduler", None) and (
        options.workers or options.worker_slots or options.worker_memory
    ):
        parser.error("--workers, --worker-slots and --worker-memory are not for a given scheduler")
    return options, rest


def _option(
    parser: ArgumentParser,
    usage: str,
    meaning: str,
    reader: Callable[[str], object] = str,
    default: str | None = None,
) -> None:
    name, value = usage.split()
    meaning += f" [default: {default}]" if default else ""
    parser.add_argument(name, metavar=value, help=meaning, type=reader, default=default)


def _add_common(parser: ArgumentParser) -> None:
    meaning = "the program [default: crownhead on the PATH, else this checkout's release build]"
    _option(parser, "--crownhead PATH", meaning)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--quiet", "-q", action="store_true", help="print no progress")


def _add_cluster(parser: ArgumentParser) -> None:
    add = partial(_option, parser)
    add("--scheduler ADDRESS", "a Dask scheduler [default: start a cluster on loopback]")
    add("--workers N", "the workers of a local cluster [default: 1]", parse_positive)
    add("--worker-slots N", "the jobs that each runs at once [default: by cores]", parse_positive)
    add("--worker-memory SIZE", "the memory of each [default: a safe share]", parse_size)
    add("--retries N", "how often a failed job is tried again", parse_count, "2")
    add("--wait SECONDS", "how long to wait for a scheduler or a worker", parse_number, "60")


def _add_proof(parser: ArgumentParser) -> None:
    add = partial(_option, parser)
    parser.add_argument(
        "--state", metavar="DIR", required=True, help="a shared folder for the work"
    )
    add("--time SECONDS", "start no batch after this long, and report the bound", parse_number)
    add("--batch N", "the jobs of a batch [default: twice the workers' slots]", parse_positive)
    add("--job-time SECONDS", "how long each job may search", parse_above_zero, "10")
    add("--job-memory SIZE", "the memory of each job", parse_size, "1G")
    parser.set_defaults(threads=1)


def _add_model(parser: ArgumentParser) -> None:
    add = partial(_option, parser)
    add("--machines N,...", "the sizes of cluster", _parse_counts, "1,16,256")
    add("--cores N", "the cores of each machine", parse_positive, "16")
    add("--rate N", "positions solved in a CPU-second", parse_above_zero, "1.7e8")
    add(
        "--bandwidth N",
        "bytes a second between a machine and the directory",
        parse_above_zero,
        "1.25e9",
    )
    add("--job-overhead SECONDS", "the time to start a job", parse_number, "0.2")


def _parse_counts(text: str) -> list[int]:
    return [parse_positive(count) for count in text.split(",")]
