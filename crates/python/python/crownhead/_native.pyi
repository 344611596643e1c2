from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from crownhead._types import Best, FoundPosition, Progress, Query, Value

__all__ = ["VARIANTS", "Database", "Position", "Positions", "__version__", "map_tables", "squares"]

_Path: TypeAlias = str | PathLike[str]
_Callback: TypeAlias = Callable[[Progress], object] | None
_Batch: TypeAlias = NDArray[Any] | Positions | Mapping[str, ArrayLike] | Iterable[str | Position]

VARIANTS: tuple[str, ...]
__version__: str

def map_tables() -> None: ...
def squares(variant: str = "english") -> list[str]: ...

@final
class Position:
    def __new__(cls, text: str = "start", variant: str = "english") -> Position: ...
    @staticmethod
    def from_bitboards(
        *,
        white: int,
        black: int,
        kings: int,
        white_to_move: bool,
        royals: int = 0,
        variant: str = "english",
    ) -> Position: ...
    @property
    def fen(self) -> str: ...
    @property
    def variant(self) -> str: ...
    @property
    def material(self) -> str: ...
    @property
    def white(self) -> int: ...
    @property
    def black(self) -> int: ...
    @property
    def kings(self) -> int: ...
    @property
    def royals(self) -> int: ...
    @property
    def white_to_move(self) -> bool: ...
    @property
    def must_capture(self) -> bool: ...
    def moves(self) -> list[str]: ...
    def play(self, moves: str) -> Position: ...
    def svg(self, caption: str = ..., *, flip: bool = False, bare: bool = False) -> str: ...
    def _repr_svg_(self) -> str: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def __getnewargs__(self) -> tuple[str, str]: ...

@final
class Positions:
    def __iter__(self) -> Iterator[FoundPosition]: ...
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[np.void]: ...
    def to_numpy(self) -> NDArray[np.void]: ...
    def save(
        self, path: _Path, format: Literal["fen", "csv", "json", "npy", "pdn"] | None = None
    ) -> int: ...

@final
class Database:
    def __new__(
        cls,
        path: _Path | None = None,
        variant: str | None = None,
        *,
        threads: int | None = None,
        memory: int | None = None,
        cache: int | None = None,
        table_pieces: int | None = None,
        record: bool = True,
    ) -> Database: ...
    @property
    def path(self) -> Path: ...
    @property
    def variant(self) -> str: ...
    def position(self, text: str = "start") -> Position: ...
    def query(
        self, position: str | Position, *, build: bool = True, progress: _Callback = None
    ) -> Query: ...
    def line(
        self, position: str | Position, *, build: bool = True, progress: _Callback = None
    ) -> Query: ...
    def openings(
        self, name: str | None = None, *, progress: _Callback = None
    ) -> list[dict[str, Any]]: ...
    def best(
        self,
        position: str | Position,
        *,
        time: float | None = None,
        nodes: int | None = None,
        depth: int | None = None,
        multipv: int = 1,
        hash: int | None = None,
        certificates: Sequence[_Path] | None = None,
        progress: _Callback = None,
    ) -> Best: ...
    def probe(self, positions: _Batch, *, progress: _Callback = None) -> NDArray[np.float32]: ...
    def probe_bounds(
        self, positions: _Batch, *, progress: _Callback = None
    ) -> NDArray[np.int8]: ...
    def positions(
        self,
        material: str,
        *,
        sample: int | None = None,
        seed: int = 0,
        value: Value | None = None,
        no_capture: bool = False,
        only_move: bool = False,
        zugzwang: bool = False,
        longest: int | None = None,
        progress: _Callback = None,
    ) -> Positions: ...
    def build(
        self,
        pieces: int | None = None,
        *,
        materials: Sequence[str] | None = None,
        position: str | Position | None = None,
        max_per_side: int | None = None,
        metric: Literal["wdl", "dtw"] = "wdl",
        max_kings: int | None = None,
        exact_pieces: int | None = None,
        two_sided_pieces: int | None = None,
        one_sided_pieces: int | None = None,
        for_proofs: bool = False,
        progress: _Callback = None,
    ) -> dict[str, Any]: ...
    def stats(self) -> list[dict[str, Any]]: ...
    def prove(
        self,
        position: str | Position,
        *,
        time: float | None = None,
        nodes: int | None = None,
        out: _Path | None = None,
        state: _Path | None = None,
        no_state: bool = False,
        line: str | None = None,
        claim: Literal["black-holds", "white-holds", "black-wins", "white-wins"] | None = None,
        certificates: Sequence[_Path] | None = None,
        each_move: bool = False,
        estimate: bool = False,
        progress: _Callback = None,
    ) -> dict[str, Any]: ...
    def check(self, path: _Path, *, progress: _Callback = None) -> dict[str, Any]: ...
    def inspect(self, path: _Path, *, progress: _Callback = None) -> dict[str, Any]: ...
    def analyze(
        self,
        source: _Path | bytes,
        *,
        time: float | None = None,
        engine: float | None = None,
        out: _Path | None = None,
        encoding: str | None = None,
        games: Sequence[int] | None = None,
        player: str | None = None,
        progress: _Callback = None,
    ) -> list[dict[str, Any]]: ...
    def __getnewargs_ex__(self) -> tuple[tuple[Path], dict[str, Any]]: ...
