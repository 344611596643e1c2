"""Plays seeded games in pydraughts, has crownhead rewrite them, and replays the result there."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from draughts import Board, Move  # type: ignore[import-not-found]
from draughts.PDN import PDNReader  # type: ignore[import-not-found]

GAME_TYPES = {"standard": 20, "english": 21, "italian": 22, "russian": 25, "brazilian": 26}
GAMES_EACH = 2
PLIES = 50


def loose_game(variant: str, choices: random.Random) -> tuple[str, str]:
    """A record that the writing grammar forbids in several ways, and its last position."""
    board = Board(variant)
    words = [f'[event "Random"] [gametype "{GAME_TYPES[variant]}"]']
    while len(words) <= PLIES and (moves := board.legal_moves()):
        move = Move(board, board_move=choices.choice(moves).board_move)
        text = move.pdn_move.replace("x", choices.choice(["x", ":", " - "]))
        words.append(text + choices.choice(["", "", " !", " {why} $1"]))
        board.push(move)
    return " ".join(words) + " 2-0\n", board.fen


def main() -> None:
    choices = random.Random(1)
    variants = list(GAME_TYPES) * GAMES_EACH
    games = [loose_game(variant, choices) for variant in variants]
    with tempfile.TemporaryDirectory() as directory:
        out = Path(directory, "out.pdn")
        command = [sys.argv[1], "analyze", "-", "--db", directory, "--out", str(out)]
        text = "".join(record for record, _ in games)
        run = subprocess.run(command, input=text, text=True, stdout=subprocess.DEVNULL, check=False)
        assert run.returncode in (0, 3), "crownhead refused a game"
        written = PDNReader(filename=str(out)).games
    for game, variant, (_, last) in zip(written, variants, games, strict=True):
        assert (game.variant, game.tags["Event"]) == (variant, "Random"), game.tags
        board = Board(variant)
        for move in game.moves:
            # Its reader takes the standard's colon in a Russian capture, but its board does not.
            board.push(Move(board, pdn_move=move.replace(":", "x")))
        assert board.fen == last, game.moves
    print(f"pydraughts replayed {len(written)} games")


main()
