"""Users' words and names must not steer the terminal, or break a row."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")  # With those that turn text round.


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def print_row(*cells: object) -> None:
    print(*(printable(str(cell)) for cell in cells), sep="\t")
