"""The shapes of results."""

from typing import Literal, NamedTuple, TypedDict

Value = Literal["win", "draw", "loss"]
Bounds = Literal["win", "draw", "loss", "at-least-draw", "at-most-draw", "unknown"]
ValueSource = Literal["tables", "certificate", "record"]


class Progress(NamedTuple):
    """How far a job is in one of its stages. The total is None where nobody can know it."""

    stage: str
    done: int
    total: int | None


class _OptionalInMove(TypedDict, total=False):
    replies: int
    holding_replies: int


class ValuedMove(_OptionalInMove):
    """A legal move, with its value for the side that makes it."""

    move: str
    value: Bounds
    source: ValueSource | None
    plies: int | None
    only: bool


class OpeningName(TypedDict):
    """What a game's first moves are called, and their number in the three-move deck."""

    name: str | None
    number: int | None
    barred: bool


class _OptionalInQuery(TypedDict, total=False):
    opening: OpeningName
    line: list[str]
    only_plies: list[int]
    exceeds_move_limit: bool
    missing_tables: list[str]
    settle_with: list[str]


class Query(_OptionalInQuery):
    """The object of `crownhead query --json`."""

    fen: str
    value: Bounds
    source: ValueSource | None
    plies: int | None
    metric: str | None
    moves: list[ValuedMove]


class Candidate(TypedDict):
    """One of the best moves. Its value is proved, and its score is a guess."""

    move: str
    value: Bounds
    score: float | None
    line: list[str]


class Best(TypedDict):
    """The object of `crownhead best --json`."""

    fen: str
    move: str | None
    value: Bounds
    value_source: ValueSource | None
    score: float | None
    depth: int
    nodes: int
    seconds: float
    line: list[str]
    source: Literal["tables", "proof", "record", "value", "engine"] | None
    moves: list[Candidate]
    end: Literal["no_moves", "one_against_one", "repetition", "move_limit"] | None
    exceeds_move_limit: bool


class _OptionalInFound(TypedDict, total=False):
    plies: int
    move: str


class FoundPosition(_OptionalInFound):
    """The object of `crownhead positions --json`."""

    fen: str
    value: Value
