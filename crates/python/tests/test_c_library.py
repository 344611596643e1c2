"""The C library: through its header from C, and through ctypes against the command."""

import ctypes
import os
import shutil
import subprocess
from ctypes import POINTER, c_char_p, c_uint32, c_uint64, c_void_p
from pathlib import Path

import pytest

CAPI = Path(__file__).parents[2] / "capi"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
CODES = {"win": 1, "loss": 2, "draw": 3}
NOT_IN_CACHE, BAD_ARGUMENT, BAD_POSITION, BAD_TABLE = -1, -3, -4, -5


class Board(ctypes.Structure):
    _fields_ = (
        *((name, c_uint64) for name in ("black", "white", "kings", "royals")),
        ("white_to_move", c_uint32),
    )


def board(position):
    return Board(*(getattr(position, name) for name, _ in Board._fields_))


def boards(rows):
    return (Board(*row) for row in rows[[name for name, _ in Board._fields_]].tolist())


@pytest.fixture(scope="session")
def c(built):
    library = ctypes.CDLL(built / "libcrownhead.so")
    for name, result, arguments in [
        ("open", c_void_p, [c_char_p, c_char_p, c_uint32]),
        ("close", None, [c_void_p]),
        ("max_pieces", ctypes.c_int, [c_void_p]),
        ("probe", ctypes.c_int, [c_void_p, POINTER(Board)]),
        ("probe_cached", ctypes.c_int, [c_void_p, POINTER(Board)]),
        ("parse", ctypes.c_int, [c_void_p, c_char_p, POINTER(Board)]),
        ("last_error", c_char_p, []),
        ("from_reversed_rows", c_uint64, [c_uint32]),
        ("from_gapped_rows", c_uint64, [c_uint64]),
    ]:
        function = getattr(library, f"crownhead_{name}")
        function.restype, function.argtypes = result, arguments
        setattr(library, name, function)
    library.tables = lambda db: library.open(bytes(db.path), db.variant.encode(), 0)
    return library


@pytest.fixture(params=["static", "shared"])
def compiled(request, built, tmp_path):
    def compile_and_link(source):
        library = [built / "libcrownhead.a", "-lm", "-ldl"]
        if request.param == "shared":
            library = [f"-L{built}", "-lcrownhead", f"-Wl,-rpath,{built}"]
        line = [os.environ.get("CC", "cc"), "-std=c99", "-O1", *WARNINGS, f"-I{CAPI / 'include'}"]
        subprocess.check_call([*line, CAPI / source, *library, "-pthread", "-o", tmp_path / "a"])
        return tmp_path / "a"

    return compile_and_link


def test_every_known_value_of_six_pieces_on_many_threads(compiled, six, values_file):
    line = [compiled("tests/values.c"), six.path]
    assert subprocess.check_output(line, input=values_file.read_bytes()) == b"3100 values agree\n"


def test_the_example_finds_wins_and_losses_beyond_its_tables(compiled, small, six):
    program, verdicts = compiled("examples/search.c"), []
    for row in six.positions("2120", sample=30, no_capture=True):
        output = subprocess.check_output([program, small.path, row["fen"], "9"], text=True)
        verdicts.append(output.splitlines()[-1].split(", ")[1].split(";")[0])
        assert verdicts[-1] in ("not proved", f"a {row['value']}")
    assert "a win" in verdicts


@pytest.mark.parametrize("mode", ["read", "map"])
def test_a_host_keeps_its_own_bus_errors_and_can_unload_the_library(built, small, tmp_path, mode):
    line = [os.environ.get("CC", "cc"), "-std=c99", *WARNINGS, f"-I{CAPI / 'include'}"]
    subprocess.check_call([*line, CAPI / "tests/host.c", "-ldl", "-o", tmp_path / "host"])
    tables = shutil.copytree(small.path, tmp_path / "tables")
    assert subprocess.call([tmp_path / "host", built / "libcrownhead.so", tables, mode]) == 0


def test_the_header_and_the_benchmark_compile():
    for compiler, source in [("c++", "include/crownhead.h"), ("cc", "benches/probe_loop.c")]:
        flags = ["-fsyntax-only", *WARNINGS, f"-I{CAPI / 'include'}"]
        assert subprocess.call([compiler, *flags, CAPI / source]) == 0


def test_every_game_agrees_with_the_command(c, sampled):
    db, positions, answers = sampled
    tables, parsed = c.tables(db), Board()
    assert c.max_pieces(tables) == 3
    for position, answer in zip(positions, answers, strict=True):
        assert c.parse(tables, position.fen.encode(), parsed) == 0
        assert bytes(parsed)[:36] == bytes(board(position))[:36]
        assert c.probe(tables, parsed) == CODES[answer["value"]]
    c.close(tables)


def test_a_bound_is_never_a_value(c, bounded):
    db, rows = bounded
    tables, codes = (
        c.tables(db),
        {(-1, 1): 0, (1, 1): 1, (-1, -1): 2, (0, 0): 3, (-1, 0): 4, (0, 1): 5},
    )
    found = [c.probe(tables, each) for each in boards(rows)]
    assert found == [codes[least, most] for least, most in db.probe_bounds(rows).tolist()]
    assert {0, 4, 5} <= set(found)


def test_a_cached_probe_waits_for_no_file(c, small):
    tables, position = c.tables(small), board(small.position("W:WK19,K23:B12,K28"))
    assert c.probe_cached(tables, position) == c.probe_cached(tables, position) == NOT_IN_CACHE
    assert c.probe(tables, position) == c.probe_cached(tables, position) == CODES["win"]
    assert c.probe_cached(tables, board(small.position("start"))) == 0


@pytest.mark.parametrize(
    ("position", "words"),
    [
        (Board(1 << 9, 1 << 9), b"used twice (bit 9, square 10)"),
        (Board(1 << 31, 1 << 9), b"crowning row"),
        (Board(1, 1 << 40), b"off the board"),
        (Board(1, 1 << 9, 2), b"neither side"),
        (Board(1, 1 << 9, 0, 0, 2), b"0 or 1"),
        (Board(), b"empty"),
    ],
)
def test_a_bad_position_is_an_error(c, small, position, words):
    tables = c.tables(small)
    assert c.probe(tables, position) == c.probe_cached(tables, position) == BAD_POSITION
    assert words in c.last_error()


def test_a_bad_argument_is_an_error(c, small, tmp_path):
    tables, position = c.tables(small), Board(1, 1 << 9)
    for function, *arguments in [
        (c.probe, None, position),
        (c.probe, tables, None),
        (c.probe_cached, None, position),
        (c.probe_cached, tables, None),
        (c.max_pieces, None),
        (c.parse, None, b"start", position),
        (c.parse, tables, None, position),
        (c.parse, tables, b"start", None),
    ]:
        assert (function(*arguments), c.last_error()[-7:]) == (BAD_ARGUMENT, b"is null")
    assert (c.parse(tables, b"W:W99:B1", position), position.black) == (BAD_POSITION, 1)
    c.close(None)
    for directory, variant, words in [
        (bytes(tmp_path), None, b"no english tables; run: crownhead generate"),
        (bytes(small.path), b"chess", b"unknown variant"),
        (bytes(small.path), b"\xff", b"not UTF-8"),
    ]:
        assert c.open(directory, variant, 0) is None
        assert words in c.last_error()


def test_a_damaged_table_gives_an_error_and_no_wrong_value(c, damaged):
    db, rows = damaged[0], damaged[1][::37]
    tables, codes = c.tables(db), [(3, 1, 2)[value] for value in rows["value"].tolist()]
    found = [c.probe(tables, each) for each in boards(rows)]
    assert {ours for ours, true in zip(found, codes, strict=True) if ours != true} == {BAD_TABLE}
    assert b"1111.wdl is damaged" in c.last_error()
    assert b"run: crownhead generate --material 1111" in c.last_error()


def test_the_layouts_of_kingsrow_are_converted(c):
    assert [c.from_reversed_rows(1 << bit) for bit in range(32)] == [
        1 << (i ^ 3) for i in range(32)
    ]
    squares = [bit for bit in range(54) if bit not in (10, 21, 32, 43)]
    assert [c.from_gapped_rows(1 << bit) for bit in squares] == [1 << i for i in range(50)]
    assert all(c.from_gapped_rows(1 << bit) >> 50 for bit in range(64) if bit not in squares)
