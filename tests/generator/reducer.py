"""Shrinks a generated program while it keeps some property."""

from __future__ import annotations

from typing import Callable

from generator import pieces
from generator.pieces import Piece


class Reducer:
    def __init__(self, marked: str, still_fails: Callable[[str], bool]) -> None:
        self.whole, self.still_fails = pieces.parse(marked), still_fails
        self.simplified: set[str] = set()

    def text(self) -> str:
        return pieces.source(self.whole.text(self.simplified))

    def _simplify(self, group: list[Piece]) -> bool:
        attempt = self.simplified | {piece.tag for piece in group}
        if not self.still_fails(pieces.source(self.whole.text(attempt))):
            return False
        self.simplified = attempt
        return True

    def _visit(self, group: list[Piece], with_values: bool) -> None:
        """Halves that must stay are split again. The later half is first, so that uses go before declarations."""
        group = [piece for piece in group if piece.tag not in self.simplified and (with_values or not piece.simpler)]
        if not group or self._simplify(group):
            return
        if len(group) == 1:
            self._visit(group[0].children(), with_values)
        else:
            self._visit(group[len(group) // 2 :], with_values)
            self._visit(group[: len(group) // 2], with_values)

    def reduce(self) -> str:
        for with_values in (False, True, False):
            self._visit(self.whole.children(), with_values)
        return self.text()
