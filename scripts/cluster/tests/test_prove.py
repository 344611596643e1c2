"""However a proof on a cluster goes, it ends with a certificate that `check` accepts."""

import pytest
from harness import Driver, crownhead, freeze_job, has_ended, kill, wait_until

# With 4-piece tables, this takes several times the nodes that the manager searches by itself.
DRAW = "W:W5,K12,K30:BK21,22,28"


@pytest.fixture
def start(cluster, five_pieces, tmp_path):
    def start(*more, position=DRAW):
        files = ["--db", five_pieces, "--state", tmp_path / "state", "--out", tmp_path / "a.cert"]
        options = ["--table-pieces", 4, "--job-time", 0.3, "--job-memory", "200M", "--memory", "1G"]
        return Driver("prove", position, "--scheduler", cluster.address, *files, *options, *more)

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


def test_a_proof_out_of_time_is_not_settled(start):
    assert ": unknown" in start("--time", 0, position="start").exits(3).stdout
