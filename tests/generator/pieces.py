"""Generated text marks the pieces that a reducer may simplify without making the program undefined or racy.

Dropping a declaration that is still used is harmless too, since the serial reading then does not compile.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

OPEN, BAR, CLOSE = "\x01", "\x02", "\x03"
TOKEN = re.compile(f"{OPEN}(.*?){BAR}(.*?){BAR}|{CLOSE}|[^{OPEN}{CLOSE}]+")


def replaceable(text: str, simpler: str, tag: str = "") -> str:
    """Pieces with the same tag are simplified together."""
    return f"{OPEN}{tag}{BAR}{simpler}{BAR}{text}{CLOSE}"


def optional(text: str, tag: str = "") -> str:
    return replaceable(text, "", tag)


def unmarked(text: str) -> str:
    return re.sub(f"{OPEN}.*?{BAR}.*?{BAR}|{CLOSE}", "", text)


@dataclass
class Piece:
    tag: str
    simpler: str
    parts: list[Piece | str] = field(default_factory=list)

    def children(self) -> list[Piece]:
        return [part for part in self.parts if isinstance(part, Piece)]

    def text(self, simplified: set[str]) -> str:
        if self.tag in simplified:
            return self.simpler
        return "".join(part if isinstance(part, str) else part.text(simplified) for part in self.parts)


def parse(text: str) -> Piece:
    stack = [Piece("whole", "")]
    for token in TOKEN.finditer(text):
        if token[0] == CLOSE:
            stack.pop()
        elif token[0].startswith(OPEN):
            piece = Piece(token[1] or str(token.start()), token[2])
            stack[-1].parts.append(piece)
            stack.append(piece)
        else:
            stack[-1].parts.append(token[0])
    return stack[0]


def source(text: str) -> str:
    """The text as a file: indented, with no marks."""
    depth, lines = 0, []
    for line in filter(None, unmarked(text).split("\n")):
        depth -= line.startswith("}")
        lines.append("    " * depth + line + "\n")
        depth += line.endswith("{")
    return "".join(lines)
