"""From a file as people type it to a history's fields, with every key and value checked."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from typing import Any

import webencodings

from ..checks import whole_number
from ..engine.deals import format_deal, parse_deal
from ..rules import FIELDS, MAX_BOOTS, PRESETS, Rules
from ..variants import VARIANTS
from .moves import AMOUNT, CURRENCY, MoveReader, seat_called
from .recorded import (
    FORMAT_VERSION,
    MAX_BYTES,
    SAME,
    HistoryError,
    RecordedHand,
    check_names,
    located,
)

_MOST_CHIPS = 1 << 62
_WORDS = {"none": None, "true": True, "false": False}
_STACKS = ("chips", "stack", "stacks", "starting_stacks", "buy_in", "buy_ins")
_OWN_STACKS = "give one number as chips in [rules], and each seat's own as stacks in a hand"
_MAX_DOTS = 100  # tomllib's time grows with the square of a dotted key's length
_CONTROLS = re.compile(rb"[\0-\x08]")
_KEYS = re.compile(rb"(?im)^\W{0,9}(version|deal)\W{0,9}=")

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
    | (?P<currency>(?:[₹$]|(?i:rs\.?|inr))[ ]*+(?=[+-]?\d)|(?<=\d)/-)
    | (?P<word>(?<![\w-])[A-Za-z][\w-]*+)
    | (?P<space>(?m:^)```\w*+|[\u00a0\u2000-\u200b\u202f\u3000\ufeff\x1a\f])
    | (?P<minus>[\u2212\u2013])
    | (?P<dot>\.)
    """,
    re.VERBOSE,
)


def decode(data: bytes) -> str:
    _check_size(len(data))
    # Text in another encoding is worth saving again. A photo or an archive is not.
    if _CONTROLS.search(data) and not _KEYS.search(data.replace(b"\0", b"")):
        raise HistoryError("not a hand history, which is a text file with hands in it")
    try:
        return str(webencodings.decode(data, "utf-8", errors="strict")[0])  # or as its mark says
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise HistoryError(f"line {line} is not UTF-8 text: save the file as UTF-8") from None


def read(text: str) -> dict[str, Any]:
    """The arguments of `History`."""
    top = _document(text)
    _check_version(top)
    top = _table(top, ("version", "names", "rules", "result", "hands"))
    listed, names = top.get("hands"), top.get("names")
    with located("rules"):
        rules = _rules(top.get("rules", {}), names, listed)
    if names is not None:
        names = check_names(names, rules.players)
    with located("result"):
        result = _table(top.get("result", {}), ("finished", "net"))
        net, finished = _net(result, rules), _setting(result.get("finished"))
        if not isinstance(finished, bool | None):
            raise HistoryError("finished must be true or false")
    if not isinstance(listed, list) or not listed:
        raise HistoryError("there are no hands: start each with a line [[hands]]")
    typed = [_hand(hand, number, rules, names or ()) for number, hand in enumerate(listed, 1)]
    reader = MoveReader(names or (), typed[0][1], _opener(typed[0][0], rules.players))
    hands = tuple(
        hand._replace(moves=reader.read_all(lines, f"hand {number}, "))
        for number, (hand, lines) in enumerate(typed, 1)
    )
    return {"rules": rules, "hands": hands, "names": names, "net": net, "finished": finished}


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise HistoryError(f"a hand history may be at most {MAX_BYTES >> 20} MiB")


def _document(text: str) -> dict[str, Any]:
    if not isinstance(text, str):
        raise HistoryError(f"a hand history must be text, not {type(text).__name__}")
    _check_size(len(text))
    _check_size(len(text.encode(errors="replace")))
    if "\0" in text:
        raise HistoryError("it is not UTF-8 text: save the file as UTF-8")
    text = re.sub(r"\r\r?\n|\r", "\n", text)
    try:
        return tomllib.loads(_tidied(text))
    except RecursionError:
        raise HistoryError("not a hand history: its brackets are nested too deeply") from None
    except ValueError as error:
        # Tidying keeps the lines but moves the columns.
        reason = re.sub(r", column \d+\)$", ")", str(error))
        last = text.rstrip().count("\n") + 1
        reason = reason.replace("end of document", f"line {last}, where the file ends")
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
            case "currency":
                return ""
            case "minus":
                return "-"
            case "dot":
                dots += 1
                if dots > _MAX_DOTS:
                    line = text.count("\n", 0, token.start()) + 1
                    raise ValueError(f"too many dots outside quotes (at line {line})")
        return token[0]

    return _TOKEN.sub(mend, text)


def _check_version(top: dict[str, Any]) -> None:
    """First of all, because a later version may well have keys that this one does not know."""
    version = next((_setting(value) for key, value in top.items() if _word(key) == "version"), None)
    if version is None:
        raise HistoryError(f"not a hand history: it must start with version = {FORMAT_VERSION}")
    with located("format"):
        if not 1 <= whole_number("version", version, 0) <= FORMAT_VERSION:
            raise HistoryError(f"this release reads versions 1 to {FORMAT_VERSION}, not {version}")


def _word(text: str) -> str:
    return re.sub(r"\b[\s\-]++\b", "_", unicodedata.normalize("NFKC", text).strip().lower())


def _table(value: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise HistoryError(f"it must be a table with the keys {', '.join(keys)}")
    table: dict[str, Any] = {}
    for key, entry in value.items():
        if _word(key) not in keys and _word(key) in _STACKS:
            raise HistoryError(f"{key[:40]!r}: {_OWN_STACKS}")
        if _word(key) not in keys:
            raise HistoryError(f"{key[:40]!r} is not a key here; the keys are {', '.join(keys)}")
        if _word(key) in table:
            raise HistoryError(f"{_word(key)} is given twice")
        table[_word(key)] = entry
    return table


def _setting(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    bare = re.sub(CURRENCY, "", value[:100].lower()).strip()
    if amount := re.fullmatch(rf"([+-]?) *{AMOUNT}", bare):
        return int(amount[1] + amount["chips"].replace(",", ""))
    word = _word(value[:100])
    return _WORDS.get(word, word)


def _rules(value: Any, names: Any, hands: Any) -> Rules:
    """Where neither they nor their preset say, the file has as many seats and hands as it lists."""
    settings = {key: _setting(entry) for key, entry in _table(value, ("preset", *FIELDS)).items()}
    if "variant" in settings:  # 999 reads as a number, and a new variant's name may have capitals
        word = str(settings["variant"])
        settings["variant"] = next((name for name in VARIANTS if _word(name) == word), word)
    if isinstance(stacks := settings.get("chips"), list) and stacks:
        if stacks.count(stacks[0]) < len(stacks):
            raise HistoryError(f"chips: {_OWN_STACKS}")
        settings["chips"] = stacks[0]
    preset = settings.pop("preset", "standard")
    for field, listed in (("players", names), ("hands", hands)):
        if isinstance(listed, list) and listed and field not in PRESETS.get(str(preset), {}):
            settings.setdefault(field, len(listed))
    return Rules.preset(preset, **settings)


def _opener(hand: RecordedHand, players: int) -> int:
    """The seat that opens the first hand."""
    dealer = -1 if hand.dealer is None else hand.dealer
    seats = [(dealer + 1 + place) % players for place in range(players)]
    return next((seat for seat in seats if not hand.stacks or hand.stacks[seat] != 0), 0)


def _hand(
    value: Any, number: int, rules: Rules, names: Sequence[str]
) -> tuple[RecordedHand, list[Any]]:
    """All but its moves, and those as they were typed."""
    with located(f"hand {number}"):
        hand = _table(value, ("stacks", "dealer", "deal", "actions", "net"))
        if "deal" not in hand:
            raise HistoryError("it has no deal")
        deal = format_deal(parse_deal(hand["deal"], rules, unknown=True), rules)
        net, lines = _net(hand, rules), hand.get("actions", [])
        if not isinstance(lines, list):
            raise HistoryError('actions must be a list such as ["0 look", "0 chaal"]')
        with located("stacks"):
            stacks = _stacks(hand["stacks"], rules, names) if "stacks" in hand else None
        with located("dealer"):
            dealer = seat_called(hand["dealer"], names, rules.players) if "dealer" in hand else None
    return RecordedHand(deal, (), net, stacks, dealer), lines


def _stacks(value: Any, rules: Rules, names: Sequence[str]) -> tuple[int | None, ...]:
    if rules.chips is None:
        raise HistoryError("they need chips in [rules]: the usual stack, such as chips = 1000")
    if isinstance(value, dict):
        given = {seat_called(who, names, rules.players): chips for who, chips in value.items()}
        if len(given) < len(value):
            raise HistoryError("a seat is given twice")
        value = [given.get(seat, SAME) for seat in range(rules.players)]
    if not isinstance(value, list) or len(value) != rules.players:
        raise HistoryError(f"give a list of {rules.players}, or some by name: {{Asha = 500}}")
    return tuple(
        None if chips == SAME else whole_number("a stack", chips, 0, MAX_BOOTS * rules.boot)
        for chips in map(_setting, value)
    )


def _net(table: dict[str, Any], rules: Rules) -> tuple[int, ...] | None:
    if "net" not in table:
        return None
    net = table["net"]
    if not isinstance(net, list) or len(net) != rules.players:
        raise HistoryError(f"net must be a list of {rules.players} numbers, one for each seat")
    return tuple(whole_number("net", _setting(chips), -_MOST_CHIPS, _MOST_CHIPS) for chips in net)
