"""Tables, the command and the C library, for the tests of both bindings."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import crownhead

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def built():
    """The directory that has the command and the C library."""
    return Path(os.environ.get("CROWNHEAD_BUILT", ROOT / "target/debug"))


@pytest.fixture(scope="session")
def command(built):
    """Runs the command on a database, and gives its JSON objects."""

    def run(db, *arguments, text=""):
        line = [built / "crownhead", *arguments, "--json", "--db", db.path]
        line += ["--variant", db.variant]
        output = subprocess.run(line, input=text, capture_output=True, text=True).stdout
        return [json.loads(row) for row in output.splitlines()]

    return run


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """English tables of up to 3 pieces with distances, and of 4 without."""
    db = crownhead.Database(tmp_path_factory.mktemp("small"))
    db.build(3, metric="dtw")
    db.build(4)
    return db


@pytest.fixture(scope="session")
def six(tmp_path_factory):
    """English tables of up to 6 pieces. CROWNHEAD_SIX may name a directory that has them."""
    db = crownhead.Database(os.environ.get("CROWNHEAD_SIX") or tmp_path_factory.mktemp("six"))
    if len(db.stats()) < 155:
        db.build(6)
    return db


@pytest.fixture(scope="session")
def values_file():
    return ROOT / "tests/fixtures/english-values-6.tsv"


@pytest.fixture(scope="session", params=crownhead.VARIANTS)
def sampled(request, tmp_path_factory, command):
    """A database of each game, positions with either side to move, and the command's answers."""
    db = crownhead.Database(tmp_path_factory.mktemp(request.param), request.param)
    db.build(3)
    materials = [table["material"] for table in db.stats()]
    fens = [row["fen"] for material in materials for row in db.positions(material, sample=12)]
    positions = [db.position(fen) for fen in fens]
    positions += [each.play(move) for each in positions for move in each.moves()[:1]]
    text = "\n".join(position.fen for position in positions)
    answers = command(db, "query", "--no-build", "--file", "-", text=text)
    assert len(answers) == len(positions) > 60
    return db, positions, answers


@pytest.fixture(scope="session")
def bounded(tmp_path_factory, small):
    """A database with only bounds for 1111, and positions of that material with their values."""
    db = crownhead.Database(tmp_path_factory.mktemp("bounded"))
    db.build(4, max_kings=1, exact_pieces=3)
    return db, small.positions("1111", sample=5000).to_numpy()


@pytest.fixture
def damaged(tmp_path, small):
    """A database whose table of 1111 has a wrong bit, and all the positions of that table."""
    table = shutil.copytree(small.path, tmp_path / "damaged") / "english/1111.wdl"
    content = bytearray(table.read_bytes())
    content[len(content) // 2] ^= 1
    table.write_bytes(content)
    return crownhead.Database(table.parents[1]), small.positions("1111").to_numpy()
