"""Proves a position: the manager lists a batch of jobs, they run, and it checks what they found."""

import json
import math
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence

from . import units
from .errors import UNSETTLED, DriverError
from .program import Job, Line
from .runner import Runner

# With more jobs than slots, one that ends early leaves no slot idle.
JOBS_PER_SLOT = 2
MOST_JOBS = 65535
# These would pass for the effort of the whole proof.
LAST_CALL_ONLY = ("nodes", "search_seconds")


def prove(runner: Runner, options: Namespace, prove_args: Sequence[str]) -> int:
    """Returns the exit status of the manager's last call."""
    manager = ["prove", *prove_args, "--state", options.state]
    limit = math.inf if options.time is None else options.time
    batches = jobs_run = 0
    listings: Counter[str] = Counter()
    while True:
        seconds_left = limit - runner.progress.seconds()
        if seconds_left <= 0:
            status, lines = runner.program.call([*manager, "--time", "0"], runner.progress.warn)
            break
        count = options.batch or min(JOBS_PER_SLOT * runner.slots(), MOST_JOBS)
        hand_out = ["--hand-out", str(count), "--job-memory", str(options.job_memory)]
        hand_out += ["--job-time", str(min(options.job_time, seconds_left))]
        status, lines = runner.program.call([*manager, *hand_out], runner.progress.warn)
        if lines and "value" in lines[-1]:
            if status == UNSETTLED:
                runner.progress.note("The manager has no job to hand out; try a larger --memory")
            break
        jobs = [Job.parse(line) for line in lines]
        listings = Counter({job.id: listings[job.id] + 1 for job in jobs})
        _require_progress(listings, runner.retries)
        batches += 1
        runner.run(jobs, f"Proving, batch {batches:,}")
        jobs_run += len(lines)
    runner.progress.clear()
    result = {key: value for key, value in lines[-1].items() if key not in LAST_CALL_ONLY}
    result |= {"jobs": jobs_run, "seconds": runner.progress.seconds()}
    print(json.dumps(result) if options.json else _describe(result))
    return status


def _require_progress(listings: Counter[str], retries: int) -> None:
    """A job that succeeds is listed again only if the manager cannot use its findings."""
    for job_id, count in listings.items():
        if count > retries + 1:
            raise DriverError(
                f"job {job_id} succeeds, but the manager cannot use its findings; "
                "does every machine see the same files in --state and --db?"
            )


def _describe(result: Line) -> str:
    effort = f"{result['jobs']:,} jobs in {units.duration(result['seconds'])}"
    value = result["value"]
    if "value_on_record" in result:
        value = f"{result['value_on_record']} if the record is right"
    return f"{result['fen']}: {value} ({effort})"
