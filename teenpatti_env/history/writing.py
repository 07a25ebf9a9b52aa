"""From a record to its text."""

from typing import Any

from ..rules import FIELDS
from .record import FORMAT_VERSION, Record, RecordedMove


def write(record: Record) -> str:
    lines = ["# Teen Patti hand history", *_pairs(version=FORMAT_VERSION, names=record.names)]
    # Every rule, so that the file does not depend on the defaults.
    lines += ["", "[rules]"]
    lines += [f"{name} = {_value(getattr(record.rules, name))}" for name in FIELDS]
    # Ahead of the hands, so that a file that was cut short no longer agrees with it.
    if result := _pairs(finished=record.finished, net=record.net):
        lines += ["", "[result]", *result]
    for number, hand in enumerate(record.hands, 1):
        lines += ["", f"[[hands]]  # {number}", *_pairs(deal=hand.deal)]
        if hand.moves:
            lines += ["actions = [", *(f'  "{_move(move)}",' for move in hand.moves), "]"]
        lines += _pairs(net=hand.net)
    return "\n".join(lines) + "\n"


def _move(move: RecordedMove) -> str:
    parts = (move.seat, move.action.name.lower(), move.paid)
    return " ".join(str(part) for part in parts if part is not None)


def _pairs(**values: Any) -> list[str]:
    return [f"{key} = {_value(value)}" for key, value in values.items() if value is not None]


def _value(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str):
        return f'"{"".join(map(_escaped, value))}"'
    return '"none"' if value is None else str(value).lower()


def _escaped(char: str) -> str:
    if char in '"\\':
        return "\\" + char
    return char if char.isprintable() else f"\\U{ord(char):08X}"
