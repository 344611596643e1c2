"""The model behind docs/internals/scale.md."""

from harness import Driver

from crownhead_cluster.forecast import Machine, critical_path, simulate

ONE_POSITION_A_SECOND = Machine(
    cores=2, positions_per_cpu_second=0.5, bytes_per_second=float("inf"), seconds_per_job=0
)


def job(name, positions, needs="", scratch_bytes=0, scratch_until=""):
    return {
        "id": name,
        "needs": list(needs),
        "positions": positions,
        "memory_bytes": 10 * positions,
        "read_bytes": 0,
        "scratch_bytes": scratch_bytes,
        "scratch_until": list(scratch_until),
        "table_bytes": 0,
    }


def test_a_diamond_worked_out_on_paper():
    jobs = [
        job("a", 1, scratch_bytes=100, scratch_until="bc"),
        job("b", 2, "a", scratch_bytes=20, scratch_until="d"),
        job("c", 5, "a", scratch_bytes=3, scratch_until="d"),
        job("d", 1, "bc", scratch_bytes=90, scratch_until="e"),
        job("e", 1, "d"),
    ]
    assert critical_path(jobs, ONE_POSITION_A_SECOND) == 8
    one, two = (simulate(jobs, ONE_POSITION_A_SECOND, machines) for machines in (1, 2))
    assert (one.seconds, one.busy_share, one.peak_memory_bytes) == (10, 1, 50)
    assert (two.seconds, two.busy_share, two.peak_memory_bytes) == (8, 10 / 16, 70)
    assert one.peak_disk_bytes == two.peak_disk_bytes == 123


def test_enough_machines_take_the_critical_path_of_a_real_plan():
    driver = Driver("forecast", "--pieces", 8, "--machines", "1,16,60000", "--json")
    result = driver.exits(0).json()
    one, some, plenty = (cluster["seconds"] for cluster in result["clusters"])
    assert one > some > plenty == result["critical_path_seconds"]
    assert some >= one / 16
