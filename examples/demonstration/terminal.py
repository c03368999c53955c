"""Colour and paragraphs."""
import enum
import os
import sys
import textwrap

WIDTH = 80


class Style(enum.Enum):
    PLAIN = 0
    BOLD = 1
    DIM = 2
    BAD = 31
    GOOD = 32
    DOUBT = 33

    def paint(self, text: str) -> str:
        if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
            return text
        return f"\033[{self.value}m{text}\033[0m"


def paragraph(text: str, style: Style = Style.PLAIN, indent: str = "") -> None:
    print(style.paint(textwrap.fill(text, WIDTH, initial_indent=indent, subsequent_indent=indent)))
