"""Builds tables."""

import json
from collections.abc import Sequence

from . import units
from .errors import MissingNeedError
from .program import Job, Program
from .runner import Runner


def plan(program: Program, plan_args: Sequence[str], threads: int) -> list[Job]:
    _, lines = program.call(["plan", *plan_args, "--threads", str(threads)])
    return [Job.parse(line) for line in lines]


def build(runner: Runner, jobs: Sequence[Job], as_json: bool) -> int:
    """Runs a plan. If a file is lost on the way, another pass makes again only what that needs."""
    for passes_left in range(runner.retries, -1, -1):
        try:
            runner.run(jobs, "Building")
            break
        except MissingNeedError as error:
            if not passes_left:
                raise
            runner.progress.note(f"{error}\nRunning the plan again")
    seconds = runner.progress.seconds()
    runner.progress.clear()
    if as_json:
        print(json.dumps({"jobs": len(jobs), "seconds": seconds}))
    else:
        print(f"Every table is built: {len(jobs):,} jobs in {units.duration(seconds)}")
    return 0
