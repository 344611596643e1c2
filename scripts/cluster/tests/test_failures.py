"""What goes wrong is retried, or reported with its cause."""

import shlex
import subprocess
import sys

import psutil
import pytest
from harness import CROWNHEAD, HOME, Cluster, Driver, freeze_job, has_ended, kill, wait_until


def flaky_program(folder, failures):
    """A crownhead one of whose jobs is killed some times. Each try adds a line to `tries`."""
    program, tries = folder / "flaky", shlex.quote(str(folder / "tries"))
    program.write_text(f"""#!/bin/sh
case "$*" in *"--job solve-wdl-2v1-0"*)
    echo >>{tries}
    [ "$(wc -l <{tries})" -gt {failures} ] || kill -s KILL $$
esac
exec {shlex.quote(CROWNHEAD)} "$@"
""")
    program.chmod(0o755)
    return program


def build(cluster, db, *more, pieces=3, program=CROWNHEAD):
    return Driver(
        "build",
        "--scheduler",
        cluster.address,
        "--pieces",
        pieces,
        "--db",
        db,
        *more,
        program=program,
    )


def test_a_job_that_fails_is_tried_again(cluster, tmp_path):
    build(cluster, tmp_path, "--retries", 2, program=flaky_program(tmp_path, 2)).exits(0)
    assert (tmp_path / "tries").read_text() == "\n" * 3
    assert (tmp_path / "english/0201.wdl").exists()


def test_retries_run_out(cluster, tmp_path):
    driver = build(cluster, tmp_path, "--retries", 1, program=flaky_program(tmp_path, 9)).exits(1)
    assert (tmp_path / "tries").read_text() == "\n" * 2
    assert "job solve-wdl-2v1-0 failed on" in driver.stderr
    assert "killed by signal 9" in driver.stderr


def test_a_failure_shows_the_jobs_own_error(cluster, tmp_path):
    (tmp_path / "english").write_text("a file in the place of the folder")
    driver = build(cluster, tmp_path).exits(1)
    assert "job start-wdl failed on" in driver.stderr
    assert f"error: cannot create {tmp_path}/english" in driver.stderr


def test_a_job_that_fits_no_worker_is_refused_before_any_runs(cluster, tmp_path):
    driver = build(cluster, tmp_path, "--wait", 0, pieces=9).exits(2)
    assert "GB of memory, but the largest worker has 2.15 GB" in driver.stderr
    assert not any(tmp_path.iterdir())


def test_a_scheduler_without_workers_and_then_no_scheduler(tmp_path):
    empty = Cluster(tmp_path)
    try:
        assert "has no worker" in build(empty, tmp_path, "--wait", 0).exits(2).stderr
        driver = build(empty, tmp_path)
        assert "Waiting: the scheduler has no worker" in driver.process.stderr.readline()
    finally:
        empty.close()
    assert "error: " in driver.exits(1).stderr


def test_a_build_goes_on_when_its_only_worker_gives_way_to_one_with_no_resources(tmp_path):
    own = Cluster(tmp_path)
    try:
        first = own.add_worker("--resources", f"memory={2 << 30}")
        driver = build(own, tmp_path / "db", pieces=5)
        freeze_job([first], "solve", driver)
        kill(first)
        wait_until(lambda: not own.client.nthreads())
        own.add_worker("--memory-limit", "2GiB")
        driver.exits(0)
    finally:
        own.close()
    assert (tmp_path / "db/english/0302.wdl").exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["build", "--pieces", 99], "at most 12 pieces"),
        (["build", "--pieces", 3, "--misspelt"], "--misspelt"),
        (["build", "--pieces", 3, "--worker-memory", "lots"], "such as 512M"),
        (["build", "--scheduler", "tcp://127.0.0.1:1", "--workers", 2], "not for a given"),
        (["prove", "start"], "--state"),
    ],
)
def test_bad_usage_names_its_cause(args, cause):
    assert cause in Driver(*args).exits(2).stderr


def test_a_missing_program_is_named(tmp_path):
    driver = Driver("build", "--pieces", 3, program=tmp_path / "absent").exits(2)
    assert f"no program {tmp_path}/absent" in driver.stderr


def test_a_command_dies_with_the_process_that_ran_it():
    code = "from crownhead_cluster.remote import run_tethered; run_tethered(['sleep', '9999'])"
    parent = psutil.Popen([sys.executable, "-c", code], cwd=HOME, stdin=subprocess.DEVNULL)
    wait_until(lambda: any(child.name() == "sleep" for child in parent.children()))
    children = parent.children()
    kill(parent)
    wait_until(lambda: all(map(has_ended, children)))
