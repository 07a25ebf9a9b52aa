"""From a file as people save it to TOML's tables."""

import codecs
import re
import tomllib
from typing import Any

from .record import HistoryError, check_size

_MAX_DOTS = 100  # tomllib's time grows with the square of a dotted key's length

# Closing quotes are optional so that no text is scanned twice.
_TOKEN = re.compile(
    r"""
      \#[^\n]*+
    | "{3}(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}
    | '{3}(?:[^']|'(?!''))*+'{0,5}
    | "(?:[^"\\\n]|\\.)*+"?
    | '[^'\n]*+'?
    | [\u201c-\u201e](?P<curly>[^\u201c-\u201e"\n]*+)[\u201c-\u201e"]?
    | [\u2018\u2019](?P<single>[^\u2018\u2019'\n]*+)[\u2018\u2019']?
    | (?P<word>(?<![\w-])[A-Za-z][\w-]*+)
    | (?P<space>(?m:^)```\w*+|[\u00a0\u2000-\u200b\u202f\u3000\ufeff\x1a\f])
    | (?P<minus>[\u2212\u2013])
    | (?P<dot>\.)
    """,
    re.VERBOSE,
)


def decode(data: bytes) -> str:
    check_size(len(data))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif data[:2].count(0) == 1:  # UTF-16 without its mark
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    else:
        encoding = "utf-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise HistoryError(f"line {line} is not UTF-8 text: save the file as UTF-8") from None


def document(text: str) -> dict[str, Any]:
    if not isinstance(text, str):
        raise HistoryError(f"a hand history must be text, not {type(text).__name__}")
    check_size(len(text))
    check_size(len(text.encode(errors="replace")))
    try:
        return tomllib.loads(_tidied(re.sub(r"\r\r?\n|\r", "\n", text)))
    except RecursionError:
        raise HistoryError("not a hand history: its brackets are nested too deeply") from None
    except ValueError as error:
        # Tidying keeps the lines but moves the columns.
        reason = re.sub(r", column \d+\)$", ")", str(error))
        raise HistoryError(f"not a hand history in TOML: {reason}") from None


def _tidied(text: str) -> str:
    """Mend what keyboards and word processors do. Quoted text and comments stay as they are."""
    dots = 0

    def mend(token: re.Match[str]) -> str:
        nonlocal dots
        match token.lastgroup:
            case "word" if token[0].lower() in ("true", "false"):
                return token[0].lower()
            case "word" | "curly" | "single" as kind:
                return f'"{token[kind]}"'
            case "space":
                return " "
            case "minus":
                return "-"
            case "dot":
                dots += 1
                if dots > _MAX_DOTS:
                    raise ValueError("too many dots outside quotes")
        return token[0]

    return _TOKEN.sub(mend, text)
