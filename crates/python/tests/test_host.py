"""What the package takes of its process: signals and open files. Each test has its own process."""

import shutil
import subprocess
import sys
import sysconfig

import pytest

PRELUDE = """
import ctypes, os, resource, signal, sys
import crownhead, pytest

def bus_handler():
    action = (ctypes.c_void_p * 32)()
    assert ctypes.CDLL(None).sigaction(signal.SIGBUS, None, action) == 0
    return action[0]

def allow_files(count):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (count, most))

path, FEN = sys.argv[1], "W:WK19,K23:B12,K28"
"""


def run(script, path):
    subprocess.run([sys.executable, "-c", PRELUDE + script, path], check=True)


def test_a_build_passes_on_the_bus_errors_of_its_host_and_puts_its_handler_back(tmp_path):
    script = """
caught, during = [], []
signal.signal(signal.SIGBUS, lambda *_: caught.append(1))
own = bus_handler()

def report(_):
    during.append(bus_handler())
    signal.raise_signal(signal.SIGBUS)
    if during[-1] != own:
        raise InterruptedError

# Under this ceiling the build maps scratch files.
with pytest.raises(InterruptedError):
    crownhead.Database(path, memory=128 << 20, threads=1).build(6, max_per_side=3, progress=report)
assert len(caught) == len(during)
db = crownhead.Database(path)
db.build(4)
assert db.probe([FEN]) == [1] and bus_handler() == own
crownhead.map_tables()
assert bus_handler() != own
"""
    run(script, tmp_path)


def test_a_table_is_tried_again_after_too_many_open_files(small):
    script = """
db = crownhead.Database(path)
db.probe(["start"])
allow_files(0)
with pytest.raises(crownhead.DamagedTableError, match="Too many open files"):
    db.probe([FEN])
allow_files(100)
assert db.probe([FEN]) == [1]
"""
    run(script, small.path)


def test_there_may_be_more_tables_than_open_files(small, tmp_path):
    script = """
allow_files(20)
db = crownhead.Database(path, cache=0, threads=1)
tables = db.stats()
assert len(tables) > 40 and not any(table.get("error") for table in tables)
for table in tables:
    rows = db.positions(table["material"], sample=50).to_numpy()
    assert (db.probe(rows) == rows["value"]).all()

# A selection holds on to its tables, so it meets the one that has taken the name of its own.
selection = iter(db.positions("0211"))
os.replace(f"{path}/english/1102.wdl", f"{path}/english/0211.wdl")
with pytest.raises(crownhead.DamagedTableError, match="0211.wdl was cut short, overwritten"):
    next(selection)
"""
    run(script, shutil.copytree(small.path, tmp_path / "tables"))


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="it has a GIL")
def test_a_free_threaded_python_stays_so(small):
    script = """
from concurrent.futures import ThreadPoolExecutor
db = crownhead.Database(path)
rows = db.positions("1111", sample=200).to_numpy()
with ThreadPoolExecutor(8) as pool:
    assert all(pool.map(lambda _: (db.probe(rows) == rows["value"]).all(), range(200)))
assert not sys._is_gil_enabled()
"""
    run(script, small.path)
