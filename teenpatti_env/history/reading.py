"""From a file as people type it to a history's fields, with every key and value checked."""

import codecs
import re
import tomllib
import unicodedata
from contextlib import suppress
from typing import Any

from ..actions import Action, parse_action
from ..checks import whole_number
from ..engine.deals import format_deal, parse_deal
from ..rules import FIELDS, PRESETS, Rules
from ..variants import VARIANTS
from .recorded import (
    FORMAT_VERSION,
    MAX_BYTES,
    BlindBet,
    HistoryError,
    RecordedHand,
    RecordedMove,
    check_names,
    located,
)

_MOST_CHIPS = 1 << 62
_WORDS = {"none": None, "true": True, "false": False}
_SEAT = r"(?:(?:seat|player|p)[ _]?)?(?P<seat>\d{1,3})"
_MOVE = re.compile(rf"(?:{_SEAT} ?[:,]? ?)?(?P<word>\D++)(?P<paid>\d(?:,?\d){{0,17}})?", re.I)
_BLIND = re.compile(r"(?:plays? )?blind(?: (.+))?|(.+) blind", re.I)
_STACKS = ("chips", "stack", "stacks", "starting_stacks", "buy_in", "buy_ins")
_ONE_STACK = "everyone starts with the same chips in this game, so it cannot hold unequal stacks"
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
    _check_size(len(data))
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
    seats = _seats_by_name(names or (), listed[0])
    hands = tuple(_hand(hand, number, rules, seats) for number, hand in enumerate(listed, 1))
    return {"rules": rules, "hands": hands, "names": names, "net": net, "finished": finished}


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise HistoryError(f"a hand history may be at most {MAX_BYTES >> 20} MiB")


def _document(text: str) -> dict[str, Any]:
    if not isinstance(text, str):
        raise HistoryError(f"a hand history must be text, not {type(text).__name__}")
    _check_size(len(text))
    _check_size(len(text.encode(errors="replace")))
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
        if whole_number("version", version, 0) != FORMAT_VERSION:
            raise HistoryError(f"this release reads version {FORMAT_VERSION}, not {version}")


def _word(text: str) -> str:
    return re.sub(r"\b[\s\-]++\b", "_", unicodedata.normalize("NFKC", text).strip().lower())


def _table(value: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise HistoryError(f"it must be a table with the keys {', '.join(keys)}")
    table: dict[str, Any] = {}
    for key, entry in value.items():
        if _word(key) not in keys and _word(key) in _STACKS:
            raise HistoryError(f"{key[:40]!r}: {_ONE_STACK}; give one number as chips in [rules]")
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


def _rules(value: Any, names: Any, hands: Any) -> Rules:
    """Where neither they nor their preset say, the file has as many seats and hands as it lists."""
    settings = {key: _setting(entry) for key, entry in _table(value, ("preset", *FIELDS)).items()}
    if "variant" in settings:  # 999 reads as a number, and a new variant's name may have capitals
        word = str(settings["variant"])
        settings["variant"] = next((name for name in VARIANTS if _word(name) == word), word)
    if isinstance(stacks := settings.get("chips"), list) and stacks:
        if stacks.count(stacks[0]) < len(stacks):
            raise HistoryError(f"chips: {_ONE_STACK}; without chips, stacks are unlimited")
        settings["chips"] = stacks[0]
    preset = settings.pop("preset", "standard")
    for field, listed in (("players", names), ("hands", hands)):
        if isinstance(listed, list) and listed and field not in PRESETS.get(str(preset), {}):
            settings.setdefault(field, len(listed))
    return Rules.preset(preset, **settings)


def _seats_by_name(names: tuple[str, ...], first_hand: Any) -> dict[str, int | None]:
    """Longest name first. None for a name that two seats share."""
    plain = [_plain(name) for name in names]
    numbered = [re.fullmatch(_SEAT, name) for name in plain]
    # "Player 1" means seat 1, unless it is seat 0's name and makes the first move, as seat 0 must.
    lists = first_hand.items() if isinstance(first_hand, dict) else ()
    first = next(
        (v[0] for k, v in lists if _word(k) == "actions" and isinstance(v, list) and v), ""
    )
    from_one = bool(names) and _starts_with(_plain(str(first)), plain[0]) and plain[0][-1] != "0"
    seats = {
        name: seat if plain.count(name) == 1 else None
        for seat, name in enumerate(plain)
        if name and (from_one or not numbered[seat])
    }
    return dict(sorted(seats.items(), key=lambda item: -len(item[0])))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _starts_with(line: str, name: str) -> bool:
    return bool(name) and line.startswith((f"{name} ", f"{name}:", f"{name},"))


def _hand(value: Any, number: int, rules: Rules, seats: dict[str, int | None]) -> RecordedHand:
    with located(f"hand {number}"):
        hand = _table(value, ("deal", "actions", "net"))
        if "deal" not in hand:
            raise HistoryError("it has no deal")
        deal = format_deal(parse_deal(hand["deal"], rules, unknown=True), rules)
        net, lines = _net(hand, rules), hand.get("actions", [])
        if not isinstance(lines, list):
            raise HistoryError('actions must be a list such as ["0 look", "0 chaal"]')
    moves = []
    for place, line in enumerate(lines, 1):
        with located(f"hand {number}, move {place}"):
            moves.append(_move(line, seats))
    return RecordedHand(deal, tuple(moves), net)


def _move(line: Any, seats: dict[str, int | None]) -> RecordedMove:
    with suppress(ValueError):  # "side show" is a move, even if a player is called Side
        move = _numbered_move(line)
        if move.seat is None:
            return move
    plain = _plain(line) if isinstance(line, str) else ""
    name = next((name for name in seats if _starts_with(plain, name)), None)
    if name is None or not plain[len(name) + 1 :].lstrip()[:1].isalpha():
        return _numbered_move(line)
    if seats[name] is None:
        raise HistoryError(f"two seats are called {name[:40]!r}: give the seat's number")
    return _numbered_move(f"{seats[name]} {plain[len(name) + 1 :]}")


def _numbered_move(line: Any) -> RecordedMove:
    found = _MOVE.fullmatch(" ".join(line.split())) if isinstance(line, str) else None
    if not found:
        raise HistoryError(f'{str(line)[:40]!r} is not a move such as "0 look" or "0 chaal 20"')
    seat, word, paid = found["seat"], found["word"].strip(), found["paid"]
    if blind := _BLIND.fullmatch(word[:100]):
        word = blind[1] or blind[2] or "chaal"
    try:
        action = parse_action(word)
    except ValueError as error:
        if seat or " " not in found["word"].strip():
            raise
        raise HistoryError(f"{error}. To give a seat by name, list it in names") from None
    if blind and action not in (Action.CHAAL, Action.RAISE, Action.SHOW):
        raise HistoryError(f"only a bet can be blind, not a {action.name.lower()}")
    return (BlindBet if blind else RecordedMove)(
        int(seat) if seat else None, action, int(paid.replace(",", "")) if paid else None
    )


def _net(table: dict[str, Any], rules: Rules) -> tuple[int, ...] | None:
    if "net" not in table:
        return None
    net = table["net"]
    if not isinstance(net, list) or len(net) != rules.players:
        raise HistoryError(f"net must be a list of {rules.players} numbers, one for each seat")
    return tuple(whole_number("net", chips, -_MOST_CHIPS, _MOST_CHIPS) for chips in net)
