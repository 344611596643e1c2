"""Has pydraughts, as Hub client and referee, play whole games against `crownhead engine`."""

import random
import sys
import tempfile
import threading

from draughts import Board, Move  # type: ignore[import-not-found]
from draughts.engine import HubEngine, Limit  # type: ignore[import-not-found]

# Each game's name there and here. An unnamed game is known by the size of its board.
GAMES = [
    ("standard", None),
    ("english", None),
    ("russian", "russian"),
    ("brazilian", "brazilian"),
    ("italian", "italian"),
    ("turkish", None),
]
# Only the limits that a slow machine cannot change decide a game.
LIMITS = [Limit(nodes=3000), Limit(depth=4)]
CLOCKS = [Limit(movetime=0.01), Limit(time=0.3), Limit(time=0.01, inc=0.02)]


def play_game(engine: HubEngine, board: Board, engine_starts: bool, choices: random.Random) -> None:
    """The engine must beat random moves. pydraughts raises an error at an illegal one."""
    side = board.turn if engine_starts else 3 - board.turn
    while not board.is_over():
        if board.turn == side:
            result = engine.play(board, choices.choice(LIMITS), False)
            assert "score" in result.info, result.info
            board.push(result.move)
        else:
            board.push(Move(board, board_move=choices.choice(board.legal_moves()).board_move))
    assert board.winner() == side, (board.variant, board.fen)


def try_clocks_and_pondering(engine: HubEngine, board: Board) -> None:
    """From a position that is not symmetric, so that a wrong orientation shows."""
    for limit in CLOCKS:
        board.push(engine.play(board, limit, False).move)
    board = Board(board.variant, board.fen)
    hit = threading.Timer(0.05, engine.ponderhit)
    hit.start()
    board.push(engine.play(board, CLOCKS[0], True).move)
    hit.join()
    engine.ping()


def main() -> None:
    choices = random.Random(1)
    with tempfile.TemporaryDirectory() as directory:
        for number, (theirs, ours) in enumerate(GAMES):
            named = ["--variant", ours] if ours else []
            engine = HubEngine([sys.argv[1], "engine", "--db", directory, "--threads", "1", *named])
            try:
                engine.init()
                play_game(engine, Board(theirs), number % 2 == 0, choices)
                try_clocks_and_pondering(engine, Board(theirs))
            finally:
                engine.quit()
            assert engine.p.wait() == 0
    print(f"pydraughts played {len(GAMES)} games against the engine")


main()
