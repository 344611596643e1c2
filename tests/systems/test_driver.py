"""The stand-in for egdb64.dll, as an engine calls it."""

import csv
import json
import shutil

import pytest
from systems import LINUX, ROOT

UNAVAILABLE, NOT_CACHED = -2, -1
CODES = {"unknown": 0, "win": 1, "loss": 2, "draw": 3, "draw-or-loss": 4, "win-or-draw": 5}
ENGLISH, ITALIAN = 9, 10
WIN = "W:W6,11:B3,K25"


@pytest.fixture
def driver(host):
    return host.load("egdb64")


def expected_values():
    with (ROOT / "tests/fixtures/english-values-6.tsv").open() as file:
        return {row["fen"]: CODES[row["value"]] for row in csv.DictReader(file, delimiter="\t")}


def sample(db, options):
    output, _ = LINUX.run(db, f"positions --json --sample 300 {options}")
    return {row["fen"]: CODES[row["value"]] for row in map(json.loads, output.splitlines())}


@pytest.mark.parametrize("layout", [0, 1])
def test_every_expected_value(driver, db, layout):
    expected = expected_values()
    assert len(expected) > 3000
    assert driver.open(db, layout)
    assert {fen: driver.look_up(fen) for fen in expected} == expected
    assert driver.ask("close") == "0"


@pytest.mark.parametrize("layout", [0, 1])
def test_italian_values(driver, db, layout):
    expected = sample(db, "--variant italian --material 1111")
    driver.ask("italian")
    assert driver.open(db / "italian", layout)
    assert {fen: driver.look_up(fen) for fen in expected} == expected
    assert set(expected.values()) == {1, 2, 3}


def test_a_directory_is_identified(driver, system, db, tmp_path):
    found = {db: [ENGLISH, 6], db / "english": [ENGLISH, 6], db / "italian": [ITALIAN, 4]}
    for directory, tables in found.items():
        assert driver.numbers("identify", system.path(directory)) == [0, *tables, 1]
    assert driver.numbers("identify", system.path(tmp_path))[0] != 0
    assert not driver.open(tmp_path)
    assert "generate --pieces 6" in driver.messages[-1]
    assert not driver.open(db, layout=2)
    assert "layout" in driver.messages[-1]


def test_bounds_are_never_given_as_values(driver, tmp_path):
    LINUX.run(tmp_path, "generate --pieces 5 --max-kings 1 --exact-pieces 3")
    allowed = {0: {1, 2, 3}, 1: {1}, 2: {2}, 3: {3}, 4: {2, 3}, 5: {1, 3}}
    assert driver.open(tmp_path)
    found = {(driver.look_up(fen), value) for fen, value in expected_values().items()}
    assert all(value in allowed[code] for code, value in found)
    assert {code for code, _ in found} == set(allowed)


def test_a_conditional_look_up_reads_no_file(driver, db):
    assert driver.open(db, pieces=4)
    assert [driver.look_up(WIN, conditional) for conditional in (1, 0, 1)] == [NOT_CACHED, 1, 1]
    assert driver.look_up("W:W6,11,12:B3,K25") == CODES["unknown"]
    assert driver.numbers("stats") == [1, 1, 0, 4, 2, 1]
    assert driver.numbers("stats") == [0] * 6


def test_an_error_is_never_a_value(driver, db, tmp_path):
    shutil.copytree(db / "english", tmp_path / "english")
    assert driver.open(tmp_path, pieces=4)
    assert driver.ask("verify") == "0"
    assert driver.look_up("W:W6,11:B6") == UNAVAILABLE
    driver.ask("close")
    table = tmp_path / "english/2011.wdl"
    damaged = bytearray(table.read_bytes())
    damaged[len(damaged) // 4 :] = bytes(byte ^ 1 for byte in damaged[len(damaged) // 4 :])
    table.write_bytes(damaged)
    assert driver.open(tmp_path, pieces=4)
    expected = sample(db, "--material 2011")
    wrong = [code for fen in expected if (code := driver.look_up(fen)) != expected[fen]]
    assert set(wrong) == {UNAVAILABLE}
    assert "2011.wdl" in driver.messages[-1]
    assert driver.ask("verify") == "1"


def test_a_hundred_loads_leave_nothing_behind(host, db):
    def use():
        assert host.load("egdb64").open(db / "italian", pieces=3)
        assert host.look_up("W:WK7:BK16") == CODES["draw"]
        assert (host.ask("verify"), host.ask("close")) == ("0", "0")
        host.ask("unload")

    # The system's own libraries set themselves up at the first use.
    use()
    before = host.ask("resources")
    for _ in range(100):
        use()
    assert host.ask("resources") == before
