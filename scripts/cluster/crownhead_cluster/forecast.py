"""Estimates a build on clusters of several sizes, by playing its real job graph on paper."""

import heapq
import json
from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from . import units
from .program import Line, Program


@dataclass(frozen=True)
class Machine:
    """It runs one job at a time, on all its cores, and moves no bytes while it computes."""

    cores: int
    positions_per_cpu_second: float
    bytes_per_second: float
    seconds_per_job: float

    def seconds(self, job: Line) -> float:
        solving: float = job["positions"] / self.positions_per_cpu_second / self.cores
        return self.seconds_per_job + solving + traffic(job) / self.bytes_per_second


@dataclass(frozen=True)
class Outcome:
    machines: int
    seconds: float
    busy_share: float
    peak_memory_bytes: int
    peak_disk_bytes: int


def traffic(job: Line) -> int:
    """The bytes to and from the shared directory. A table is written twice, first as parts."""
    return int(job["read_bytes"] + job["scratch_bytes"] + 2 * job["table_bytes"])


def critical_path(jobs: Sequence[Line], machine: Machine) -> float:
    """The time on as many machines as the jobs can use."""
    ends: dict[str, float] = {}
    for job in jobs:
        start = max((ends[need] for need in job["needs"]), default=0)
        ends[job["id"]] = start + machine.seconds(job)
    return max(ends.values(), default=0)


class Countdown:
    """Tells which jobs have nothing left in one of their lists of other jobs."""

    def __init__(self, jobs: Sequence[Line], field: str) -> None:
        self._left = [len(job[field]) for job in jobs]
        self._waiting = defaultdict(list)
        for place, job in enumerate(jobs):
            for other in job[field]:
                self._waiting[other].append(place)

    def freed_by(self, job: Line) -> list[int]:
        for place in self._waiting[job["id"]]:
            self._left[place] -= 1
        return [place for place in self._waiting[job["id"]] if not self._left[place]]


def simulate(jobs: Sequence[Line], machine: Machine, machines: int) -> Outcome:
    """A free machine takes the earliest job that is ready, as it does under the driver."""
    needs, readers = Countdown(jobs, "needs"), Countdown(jobs, "scratch_until")
    ready = [place for place, job in enumerate(jobs) if not job["needs"]]
    running: list[tuple[float, int]] = []
    now, memory, peak_memory = 0.0, 0, 0
    # Parts build up long before their tables appear, so all are counted from the start.
    disk = peak_disk = sum(job["table_bytes"] for job in jobs)
    while ready or running:
        while ready and len(running) < machines:
            place = heapq.heappop(ready)
            heapq.heappush(running, (now + machine.seconds(jobs[place]), place))
            memory += jobs[place]["memory_bytes"]
            disk += jobs[place]["scratch_bytes"] + jobs[place]["table_bytes"]
        peak_memory, peak_disk = max(peak_memory, memory), max(peak_disk, disk)
        now, place = heapq.heappop(running)
        ended = jobs[place]
        memory -= ended["memory_bytes"]
        disk -= ended["table_bytes"]
        disk -= sum(jobs[spent]["scratch_bytes"] for spent in readers.freed_by(ended))
        for freed in needs.freed_by(ended):
            heapq.heappush(ready, freed)
    busy_share = sum(map(machine.seconds, jobs)) / (machines * now) if now else 0
    return Outcome(machines, now, busy_share, peak_memory, peak_disk)


def forecast(program: Program, options: Namespace, plan_args: Sequence[str]) -> int:
    machine = Machine(options.cores, options.rate, options.bandwidth, options.job_overhead)
    _, jobs = program.call(["plan", *plan_args, "--threads", str(machine.cores)])
    positions = sum(job["positions"] for job in jobs)
    totals = {
        "jobs": len(jobs),
        "positions": positions,
        "cpu_seconds": positions / machine.positions_per_cpu_second,
        "critical_path_seconds": critical_path(jobs, machine),
        "largest_job_bytes": max((job["memory_bytes"] for job in jobs), default=0),
        "table_bytes": sum(job["table_bytes"] for job in jobs),
        "traffic_bytes": sum(map(traffic, jobs)),
    }
    outcomes = [simulate(jobs, machine, machines) for machines in options.machines]
    if options.json:
        print(json.dumps(totals | {"clusters": [asdict(outcome) for outcome in outcomes]}))
    else:
        print(_describe(totals, outcomes))
    return 0


def _describe(totals: Line, outcomes: Sequence[Outcome]) -> str:
    lines = [
        f"Jobs           {totals['jobs']:,}, for {totals['positions']:.3g} positions",
        f"Work           about {totals['cpu_seconds'] / 3600:,.1f} CPU-hours",
        f"Critical path  about {units.duration(totals['critical_path_seconds'])}",
        f"Largest job    about {units.size(totals['largest_job_bytes'])} of memory",
        f"Tables         about {units.size(totals['table_bytes'])}",
        f"Traffic        about {units.size(totals['traffic_bytes'])}",
        "",
        "Machines       Time  Busy  Memory in all   Peak disk",
    ]
    lines += [
        f"{outcome.machines:8}  {units.duration(outcome.seconds):>9}  {outcome.busy_share:4.0%}  "
        f"{units.size(outcome.peak_memory_bytes):>13}  {units.size(outcome.peak_disk_bytes):>10}"
        for outcome in outcomes
    ]
    return "\n".join(lines)
