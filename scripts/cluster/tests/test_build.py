"""However a build on a cluster goes, it ends with the files of `generate`."""

import time

from harness import (
    Driver,
    crownhead,
    files,
    freeze_job,
    has_ended,
    hosts_listened_on,
    kill,
    wait_until,
)

GOAL = ["--pieces", 5, "--job-positions", "5e6"]
MIDWAY = "solve-wdl-3v2-1"


def start(cluster, db):
    return Driver("build", "--scheduler", cluster.address, *GOAL, "--db", db, "--json")


def test_two_workers_build_five_pieces(cluster, five_pieces, tmp_path):
    def tasks_begun(dask_worker):
        return dask_worker.state.executed_count + dask_worker.state.executing_count

    driver = start(cluster, tmp_path)
    # Dask moves a job to an idle worker only once it has waited, and these jobs are quick.
    _, job = freeze_job(cluster.workers, MIDWAY, driver)
    wait_until(lambda: all(cluster.client.run(tasks_begun).values()) or time.sleep(0.1))
    job.resume()
    assert driver.exits(0).json()["jobs"] == len(crownhead("plan", *GOAL))
    assert files(tmp_path) == files(five_pieces)
    assert len(cluster.client.run(tasks_begun)) == 2
    assert hosts_listened_on([cluster.scheduler, *cluster.workers]) == {"127.0.0.1"}


def test_a_worker_is_killed_in_the_middle_of_a_job(cluster, five_pieces, tmp_path):
    driver = start(cluster, tmp_path)
    worker, job = freeze_job(cluster.workers, MIDWAY, driver)
    kill(worker)
    wait_until(lambda: has_ended(job))
    driver.exits(0)
    assert files(tmp_path) == files(five_pieces)


def test_the_driver_is_killed_and_started_again(cluster, five_pieces, tmp_path):
    driver = start(cluster, tmp_path)
    _, job = freeze_job(cluster.workers, MIDWAY, driver)
    kill(driver.process)
    early = {path: path.stat().st_mtime_ns for path in tmp_path.glob("english/*.wdl")}
    assert 0 < len(early) < len(list(five_pieces.glob("english/*.wdl")))
    job.resume()
    start(cluster, tmp_path).exits(0)
    assert files(tmp_path) == files(five_pieces)
    assert early == {path: path.stat().st_mtime_ns for path in early}


def test_files_lost_during_a_build_are_made_again(cluster, five_pieces, tmp_path):
    driver = start(cluster, tmp_path)
    _, job = freeze_job(cluster.workers, MIDWAY, driver)
    for path in list(tmp_path.glob("english/scratch-*/*.matrix")):
        path.unlink(missing_ok=True)
    job.resume()
    assert "Running the plan again" in driver.exits(0).stderr
    assert files(tmp_path) == files(five_pieces)


def test_a_local_cluster_is_on_loopback_and_dies_with_the_driver(five_pieces, tmp_path):
    command = ["build", "--workers", 2, *GOAL, "--db", tmp_path]
    driver = Driver(*command)
    freeze_job([driver.process], MIDWAY, driver)
    descendants = driver.process.children(recursive=True)
    assert hosts_listened_on([driver.process, *descendants]) == {"127.0.0.1"}
    kill(driver.process)
    wait_until(lambda: all(map(has_ended, descendants)))
    assert "Every table is built" in Driver(*command).exits(0).stdout
    assert files(tmp_path) == files(five_pieces)
