"""From TOML's tables to a record, with every key and value checked."""

import re
import unicodedata
from typing import Any

from ..actions import parse_action
from ..cards import NO_CARD
from ..checks import whole_number
from ..engine.deals import deal_text, parse_deal
from ..rules import FIELDS, Rules
from ..variants import VARIANTS
from .record import FORMAT_VERSION, HistoryError, Record, RecordedHand, RecordedMove, located
from .syntax import document

_MOST_CHIPS = 1 << 62
_WORDS = {"none": None, "true": True, "false": False}
_MOVE = re.compile(
    r"(?:(?:(?:seat|player|p)[ _]?)?(?P<seat>\d{1,3}) ?[:,]? ?)?"
    r"(?P<word>\D++)(?P<paid>\d(?:,?\d){0,17})?",
    re.IGNORECASE,
)


def read(text: str) -> Record:
    top = document(text)
    _check_version(top)
    top = _table(top, ("version", "names", "rules", "result", "hands"))
    with located("rules"):
        rules = _rules(top.get("rules", {}))
    with located("result"):
        result = _table(top.get("result", {}), ("finished", "net"))
        net, finished = _net(result, rules), _setting(result.get("finished"))
        if not isinstance(finished, bool | None):
            raise HistoryError("finished must be true or false")
    listed = top.get("hands")
    if not isinstance(listed, list) or not listed:
        raise HistoryError("there are no hands: start each with a line [[hands]]")
    hands = tuple(_hand(hand, number, rules) for number, hand in enumerate(listed, 1))
    return Record(rules, hands, top.get("names"), net, finished)


def _check_version(top: dict[str, Any]) -> None:
    """First of all, because a later version may well have keys that this one does not know."""
    version = next((_setting(value) for key, value in top.items() if _word(key) == "version"), None)
    if version is None:
        raise HistoryError(f"not a hand history: it must start with version = {FORMAT_VERSION}")
    with located("format"):
        if whole_number("version", version, 0) != FORMAT_VERSION:
            raise HistoryError(f"this release reads version {FORMAT_VERSION}, not {version}")


def _word(text: str) -> str:
    return re.sub(r"\b[\s\-]++\b", "_", unicodedata.normalize("NFKC", text).strip().lower())


def _table(value: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise HistoryError(f"it must be a table with the keys {', '.join(keys)}")
    table: dict[str, Any] = {}
    for key, entry in value.items():
        if _word(key) not in keys:
            raise HistoryError(f"{key[:40]!r} is not a key here; the keys are {', '.join(keys)}")
        if _word(key) in table:
            raise HistoryError(f"{_word(key)} is given twice")
        table[_word(key)] = entry
    return table


def _setting(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    word = _word(value[:100])
    return int(word) if word.isdecimal() else _WORDS.get(word, word)


def _rules(value: Any) -> Rules:
    settings = {key: _setting(entry) for key, entry in _table(value, ("preset", *FIELDS)).items()}
    if "variant" in settings:  # 999 reads as a number, and a new variant's name may have capitals
        word = str(settings["variant"])
        settings["variant"] = next((name for name in VARIANTS if _word(name) == word), word)
    return Rules.preset(settings.pop("preset", "standard"), **settings)


def _hand(value: Any, number: int, rules: Rules) -> RecordedHand:
    with located(f"hand {number}"):
        hand = _table(value, ("deal", "actions", "net"))
        if "deal" not in hand:
            raise HistoryError("it has no deal")
        deal, net, lines = _deal(hand["deal"], rules), _net(hand, rules), hand.get("actions", [])
        if not isinstance(lines, list):
            raise HistoryError('actions must be a list such as ["0 look", "0 chaal"]')
    moves = []
    for place, line in enumerate(lines, 1):
        with located(f"hand {number}, move {place}"):
            moves.append(_move(line))
    return RecordedHand(deal, tuple(moves), net)


def _deal(deal: Any, rules: Rules) -> str:
    cards, variant = parse_deal(deal, rules), VARIANTS[rules.variant]
    hands = [cards[seat * variant.cards :][: variant.cards] for seat in range(rules.players)]
    return deal_text(hands, cards[-1] if variant.turn_up else NO_CARD)


def _move(line: Any) -> RecordedMove:
    found = _MOVE.fullmatch(" ".join(line.split())) if isinstance(line, str) else None
    if not found:
        raise HistoryError(f'{str(line)[:40]!r} is not a move such as "0 look" or "0 chaal 20"')
    seat, action, paid = found["seat"], parse_action(found["word"].strip()), found["paid"]
    return RecordedMove(
        int(seat) if seat else None, action, int(paid.replace(",", "")) if paid else None
    )


def _net(table: dict[str, Any], rules: Rules) -> tuple[int, ...] | None:
    if "net" not in table:
        return None
    net = table["net"]
    if not isinstance(net, list) or len(net) != rules.players:
        raise HistoryError(f"net must be a list of {rules.players} numbers, one for each seat")
    return tuple(whole_number("net", chips, -_MOST_CHIPS, _MOST_CHIPS) for chips in net)
