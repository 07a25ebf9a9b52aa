"""Lines out and answers in, as plain text."""

import sys

from teenpatti_env.text.phrases import SUIT_SYMBOLS

_SUIT_LETTERS = str.maketrans({symbol: suit for suit, symbol in SUIT_SYMBOLS.items()})


def say(*lines: str) -> None:
    text, encoding = "\n".join(lines), sys.stdout.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(_SUIT_LETTERS)
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


def listen(prompt: str) -> str | None:
    """A line from the person, or None at the end of input."""
    try:
        answer = input(prompt)
    except EOFError:
        print()
        return None
    except UnicodeDecodeError:
        return "?"
    if not sys.stdin.isatty():  # nothing echoed the end of the line
        print()
    return answer.strip()
