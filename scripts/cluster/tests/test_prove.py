"""However a proof on a cluster goes, it ends with a certificate that `check` accepts."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness import CROWNHEAD, Driver, crownhead, freeze_job, has_ended, kill, wait_until

DRAW = "W:W5,K12,K30:BK21,22,28"
# Far too few for that draw with 4-piece tables, however good the search, so jobs are needed.
MANAGER_NODES = 2000


@pytest.fixture
def start(cluster, five_pieces, tmp_path):
    def start(*more, position=DRAW, program=CROWNHEAD):
        files = ["--db", five_pieces, "--state", tmp_path / "state", "--out", tmp_path / "a.cert"]
        options = ["--table-pieces", 4, "--job-time", 0.3, "--job-memory", "200M", "--memory", "1G"]
        options += ["--nodes", MANAGER_NODES, "--scheduler", cluster.address]
        return Driver("prove", position, *files, *options, *more, program=program)

    return start


@pytest.fixture
def assert_draw_is_proved(five_pieces, tmp_path):
    def assert_draw_is_proved(driver):
        assert driver.exits(0).json()["value"] == "draw"
        [checked] = crownhead("check", tmp_path / "a.cert", "--db", five_pieces)
        assert (checked["fen"], checked["value"], checked["valid"]) == (DRAW, "draw", True)

    return assert_draw_is_proved


def test_two_workers_prove_a_draw(start, assert_draw_is_proved):
    driver = start("--json")
    assert_draw_is_proved(driver)
    assert driver.json()["jobs"] > 0


def test_a_worker_is_killed_in_the_middle_of_a_job(cluster, start, assert_draw_is_proved):
    driver = start("--json")
    worker, job = freeze_job(cluster.workers, "prove", driver)
    kill(worker)
    wait_until(lambda: has_ended(job))
    assert_draw_is_proved(driver)


def test_the_driver_is_killed_and_started_again(cluster, start, assert_draw_is_proved, tmp_path):
    driver = start("--json")
    _, job = freeze_job(cluster.workers, "prove", driver)
    kill(driver.process)
    assert not (tmp_path / "a.cert").exists()
    job.resume()
    assert_draw_is_proved(start("--json"))


def test_a_game_is_proved_in_pieces_though_a_worker_is_cut_off(tmp_path):
    script = Path(__file__).with_name("partitioned.py")
    command = ["unshare", "--map-root-user", "--net", sys.executable, script, tmp_path]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    found = json.loads(ended.stdout)
    assert (found["result"]["value"], found["workers"]) == ("draw", 1)
    assert len(found["checked"]) > 2
    assert all(piece["valid"] for piece in found["checked"])


def wrapped(folder, prelude):
    """A crownhead that first runs some shell commands."""
    program = folder / "wrapped"
    program.write_text(f'#!/bin/sh\n{prelude}\nexec {shlex.quote(CROWNHEAD)} "$@"\n')
    program.chmod(0o755)
    return program


def test_findings_that_never_arrive_end_the_run(start, tmp_path):
    program = wrapped(tmp_path, 'case "$*" in *"--job proof-"*) exit 0; esac')
    assert "cannot use its findings" in start(program=program).exits(1).stderr


def test_the_managers_warnings_are_shown_even_if_quiet(start, tmp_path):
    program = wrapped(tmp_path, "echo 'warning: set aside' >&2")
    driver = start("--time", 0, "--quiet", position="start", program=program).exits(3)
    assert "warning: set aside" in driver.stderr


def test_a_proof_out_of_time_is_not_settled(start):
    assert ": unknown" in start("--time", 0, position="start").exits(3).stdout
