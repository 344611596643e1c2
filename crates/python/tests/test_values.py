"""Values, against known ones and against the command."""

import numpy as np
import pytest

import crownhead

SCORES = {"win": 1, "draw": 0, "loss": -1}


def columns(positions):
    names = ["white", "black", "kings", "royals", "white_to_move"]
    return {name: np.array([getattr(it, name) for it in positions], np.uint64) for name in names}


def test_every_known_value_of_six_pieces(six, values_file):
    cases = [line.split("\t")[:2] for line in values_file.read_text().splitlines()[1:]]
    fens, values = zip(*cases, strict=True)
    assert len(fens) == 3100
    assert tuple(six.query(fen, build=False)["value"] for fen in fens) == values
    scores = [SCORES[value] for value in values]
    assert six.probe(fens).tolist() == six.probe(np.array(fens)).tolist() == scores
    assert six.probe(columns([six.position(fen) for fen in fens])).tolist() == scores


def test_every_game_agrees_with_the_command(sampled):
    db, positions, answers = sampled
    assert [db.query(position) for position in positions] == answers
    assert db.probe(columns(positions)).tolist() == [SCORES[it["value"]] for it in answers]
    for position, answer in zip(positions, answers, strict=True):
        assert sorted(position.moves()) == sorted(move["move"] for move in answer["moves"])


def test_the_bits_are_the_squares_that_the_manual_names(sampled):
    db, positions, _ = sampled
    names = crownhead.squares(db.variant)
    for position in positions:
        white = position.fen.split(":")[1][1:].replace("K", "").replace("R", "")
        named = {name for bit, name in enumerate(names) if position.white >> bit & 1}
        assert named == set(white.split(",")) - {""}
    ends = {"spanish": "32 1", "russian": "b8 g1", "turkish": "a8 h1", "philosophy": "a9 i1"}
    ends |= {"english": "1 32", "italian": "1 32", "international": "1 50"}
    assert db.variant not in ends or f"{names[0]} {names[-1]}" == ends[db.variant]


def test_a_bound_is_never_a_value(bounded):
    db, rows = bounded
    values, (least, most) = db.probe(rows), db.probe_bounds(rows).T
    assert ((least <= rows["value"]) & (rows["value"] <= most)).all()
    assert (np.isnan(values) == (least < most)).all()
    assert (values[least == most] == least[least == most]).all()
    assert {(0, 1), (-1, 0), (-1, 1)} <= set(zip(least.tolist(), most.tolist(), strict=True))
    assert db.probe_bounds(["start"]).tolist() == [[-1, 1]]


def test_any_layout_of_an_array_gives_the_same_values(small):
    rows = small.positions("1111", sample=3000).to_numpy()
    assert (small.probe(rows[::-3]) == rows["value"][::-3]).all()
    for dtype in [np.uint32, np.int64, ">u8"]:
        loose = {name: rows[name].astype(dtype) for name in ("white", "black", "kings")}
        loose["white_to_move"] = [True] * len(rows)
        assert (small.probe(loose) == rows["value"]).all()
    assert small.probe(rows[:0]).shape == (0,)
    assert small.probe_bounds([]).shape == (0, 2)


ONE = {"white": [1 << 20], "black": [1 << 8], "kings": [0], "white_to_move": [1]}


@pytest.mark.parametrize(
    ("batch", "error", "words"),
    [
        (ONE | {"black": [1 << 20]}, crownhead.PositionError, "row 0: .*twice .bit 20, square 21"),
        (ONE | {"white": [1]}, crownhead.PositionError, "crowning row"),
        (ONE | {"white": [1 << 32]}, crownhead.PositionError, "off the board"),
        (ONE | {"kings": [2]}, crownhead.PositionError, "neither side"),
        (ONE | {"royals": [1 << 20]}, crownhead.PositionError, "royal"),
        (ONE | {"white_to_move": [2]}, crownhead.PositionError, "0 or 1"),
        (ONE | {"white": [-1]}, ValueError, "negative"),
        (ONE | {"white": [1048576.0]}, TypeError, "float64"),
        (ONE | {"kings": [False]}, TypeError, "bool"),
        (ONE | {"white": [[1 << 20]]}, ValueError, "shape"),
        (ONE | {"kings": [0, 0]}, ValueError, "2 rows"),
        (ONE | {"kings": np.ma.array([0], mask=[True])}, ValueError, "masked"),
        ({"white": [1 << 20]}, ValueError, "lacks black, kings, white_to_move"),
        (np.zeros((4, 3), np.uint64), TypeError, "columns"),
        ("W:W21:B9", TypeError, "for one position"),
        ([21], TypeError, "not int"),
        (None, TypeError, "NoneType"),
        (["start", "W:W21:B21"], crownhead.PositionError, "row 1: .*twice"),
        ([crownhead.Position(variant="pool")], crownhead.PositionError, "of pool"),
    ],
)
def test_a_bad_batch_is_refused(small, batch, error, words):
    assert not np.isnan(small.probe(ONE)[0])
    with pytest.raises(error, match=words):
        small.probe(batch)


def test_the_first_bad_row_is_named(small):
    rows = small.positions("1111", sample=200_000).to_numpy()
    rows["black"][[150_001, 199_000]] = rows["white"][[150_001, 199_000]]
    with pytest.raises(crownhead.PositionError, match="row 150001:"):
        small.probe(rows)


def test_a_damaged_table_is_an_error_with_its_remedy(damaged):
    db, rows = damaged
    with pytest.raises(crownhead.DamagedTableError, match=r"1111\.wdl is damaged") as raised:
        db.probe(rows)
    assert raised.value.remedies == [
        f'call build(materials=["1111"]), or run: crownhead generate --material 1111 --db {db.path}'
    ]
    db.build(materials=["1111"])
    assert (db.probe(rows) == rows["value"]).all()
