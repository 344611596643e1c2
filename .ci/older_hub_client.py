"""Has pydraughts 0.5, which numbers squares from the top, play whole games against the engine."""

import random
import sys
import tempfile

from draughts import BLACK, WHITE, Game  # type: ignore[import-not-found]
from draughts.engine import HubEngine, Limit  # type: ignore[import-not-found]

GAMES = [("russian", WHITE), ("russian", BLACK), ("brazilian", BLACK), ("standard", WHITE)]


def play_game(engine: HubEngine, game: Game, side: int, choices: random.Random) -> None:
    """The engine must beat random moves. pydraughts raises an error at an illegal one."""
    while not game.is_over():
        if game.whose_turn() == side:
            game.push(engine.play(game, Limit(nodes=3000), False).move.board_move)
        else:
            game.push(choices.choice(game.legal_moves()[0]))
    assert game.get_winner() == side, (game.variant, game.get_li_fen())


def main() -> None:
    choices = random.Random(1)
    with tempfile.TemporaryDirectory() as directory:
        for variant, side in GAMES:
            engine = HubEngine([sys.argv[1], "engine", "--db", directory, "--threads", "1", "-q"])
            try:
                engine.configure({"variant": variant})
                # Black hears a move first, which tells the numbering.
                if side == WHITE:
                    engine.configure({"numbering": "top"})
                engine.init()
                play_game(engine, Game(variant), side, choices)
            finally:
                engine.quit()
            assert engine.p.wait() == 0
    print(f"pydraughts 0.5 played {len(GAMES)} games against the engine")


main()
