"""Openings by name, diagrams, and the choice of games to audit."""

import subprocess
from xml.etree import ElementTree

import pytest

import crownhead


def test_the_openings_are_those_of_the_command(small, command):
    assert small.openings() == command(small, "openings")
    assert [each["number"] for each in small.openings()] == list(range(1, 175))
    assert small.openings("SINGLE corner") == command(small, "openings", "single corner")
    with pytest.raises(crownhead.RequestError, match="Glasgow"):
        small.openings("glasgo")


def test_a_name_is_a_position(small):
    assert small.position("Old Fourteenth") == small.position("11-15 23-19 8-11 22-17 4-8")
    opening = {"name": "Switcher", "number": 115, "barred": False}
    assert small.query("opening 115")["opening"] == opening


def test_a_notebook_shows_the_diagram_of_the_command(built):
    position, caption = crownhead.Position("W:W6,11:B3,K25"), "<b>Smith & Sons</b>"
    line = [built / "crownhead", "diagram", position.fen]
    assert position._repr_svg_() == subprocess.check_output(line, text=True)
    drawn = position.svg(caption, flip=True)
    assert drawn == subprocess.check_output([*line, "--flip", "--caption", caption], text=True)
    assert caption in ElementTree.fromstring(drawn).itertext()


def test_games_are_chosen_by_number_or_player(small):
    pdn = b"".join(b'[Black "%s"]\n11-15 *\n\n' % name for name in (b"Ann", b"Bob", b"Anna"))
    assert [each["record"] for each in small.analyze(pdn, player="ann")] == [1, 3]
    assert [each["record"] for each in small.analyze(pdn, games=[2])] == [2]
