"""From what a person or a language model answers to a legal move.

Playing a move that was not chosen is a fault, and a refusal is not. So an answer counts only if
one of its sentences is in `grammar.py`, and the rest of it leaves that sentence standing.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ..actions import Action, IllegalAction, parse_action
from ..core.view import View
from . import grammar
from .grammar import LABEL, MARK, OTHERS, Choice
from .phrases import legal_text, seat_name

MAX_ANSWER = 500_000  # characters, thinking included
MAX_SENTENCES = 2_000  # thinking left out

_NOT_THE_ANSWER = re.compile(
    r"[<\[](/?)(?:think|thinking|thoughts?|reasoning|reflection|analysis|scratchpad"
    r"|history|opponent|example)[>\]]"
)
_TAGGED = re.compile(rf"<((?:final_)?(?:{LABEL}))>([^<]{{0,600}})</\1>")
_BOXED = re.compile(r"\\boxed\{(?:\\\w+\{)?([^{}]{0,200})\}\}?")
_BRACKETED = re.compile(r"\[\[?([^\[\]\n]{1,60})\]\]?")
_QUOTED = re.compile(r"\"([^\"]*+)\"|(?<!\w)'([^'\n]{1,60})'(?!\w)")
_LABEL_ALONE = re.compile(rf"(?m)^((?:my |final )*(?:{LABEL})):?\n")
_SIZE_KEYS = re.compile("amount|size|wager|total|multipl|^(?:bet|chips|cost|price|value|stake)$")
_TOOL_CALL = ("arguments", "parameters", "params", "input")
_AMOUNT = re.compile(
    r"(?m)(?:^|[<,.;(] ?)(?:- )?(?:bet.)?(?:amount|size|wager) ?[:=>] ?([\w,]*\w)"
    r"|(?:^|\. )(?:make it )?(\d[\d,]*+)(?: chips)?\.?$"
)

# A line such as "Moves so far:" or "Never do this:" says that what follows is not the answer.
_HEADING = re.compile(
    rf"(?:{OTHERS}(?!.* (?:my|i)\b)|{grammar.TENTATIVE}|n't\b"
    r"|\b(?:so far|history|moves|options|avoid|worst|wrong|bad|not|never|out)\b).{0,80}:$"
    r"|(?:\b(?:not|never|or|to|than|think|will)|n't)$"
    rf"|^(?:(?:if|when|unless) [^,.]*,?|{OTHERS})$"
)
_SPEAKER = re.compile(r"(?!reason|thought|analysis|explanation)\w+(?: \w+)?:")
_TAKEN_BACK = re.compile(
    r"^\W*(?:(?:but|oh|hmm+|um+),? )*(?:actually|wait|hold on|oops|sorry|correction|or|unless"
    r"|hmm+|only if|only when|instead(?! of)|(?:no|not|nope|nah|never)(?! \w)|not really"
    r"|that(?:'s| is| was) what|is|would)\b"
    r"|\b(?:no,? wait|second thoughts?|changed? my mind|scratch that|never ?mind|kidding"
    r"|take (?:that|it) back|i meant|reconsider|i'm out)\b"
)
_HEDGED = re.compile(
    r"\b(?:but|however|though|although|yet|except|actually|unfortunately|can't|cannot|won't)\b"
    r"|^\W*(?:that|this|it|which)(?:'d| would| was)\b|^if [^,]*$"
)


def parse_move(text: str, view: View, *, strict: bool = False) -> Action:
    """The legal move that an answer plainly chooses.

    That is a marked answer (`Move: raise`, JSON, `<answer>`, `\\boxed{}`, `[raise]`) or, unless
    `strict`, a first or last line that is a move, or a statement such as `I'll raise`.

    Raises `IllegalAction`, with the rule, for a move that is not allowed, and `ValueError` for an
    answer that chooses no one move or is too long.
    """
    if not isinstance(text, str):
        raise ValueError(f"an answer must be text, not {type(text).__name__}")
    legal = f"; the legal moves are {legal_text(view)}" if view.legal else ""
    try:
        action = _chosen(text, view, strict)
    except ValueError as error:
        raise ValueError(f"{error}{legal}") from None
    if objection := view.objections[action]:
        raise IllegalAction(f"{action.name.lower()} is not allowed: {objection}{legal}")
    return action


def default_move(view: View) -> Action:
    """What is played for a seat whose answers were all refused. It costs no chips."""
    return Action.PACK if Action.PACK in view.legal else Action.REFUSE


def _chosen(text: str, view: View, strict: bool) -> Action:
    if len(text) > MAX_ANSWER:
        raise ValueError(f"an answer may have at most {MAX_ANSWER:,} characters")
    said = _spoken(text)
    if not strict and (actions := _one_word(said.strip(" \n.!\"'"), view)):
        return _only(set(actions))
    said = _with_marks(said, view)
    choices = _choices(said, strict)
    if not choices:
        how = "end with a line such as 'Move: chaal'" if strict else "name one"
        raise ValueError(f"{text.strip()[:40]!r} does not choose a move: {how}")
    action = _only({choice.action for choice in choices})
    if view.seen[view.seat] and any(choice.blind for choice in choices):
        raise ValueError("you have seen your cards, so you cannot play blind")
    if action in (Action.CHAAL, Action.RAISE) and action in view.legal:
        amounts = [choice.amount for choice in choices] + list(map("".join, _AMOUNT.findall(said)))
        _check_amounts(filter(None, amounts), action, view)
    return action


def _check_amounts(amounts: Iterable[str], action: Action, view: View) -> None:
    """A bet of another size is another move: "bet 40" may well mean a raise."""
    meant = [view.price(action)]
    if action == Action.RAISE:  # people also say by how much, or name the new stake
        meant += [view.price(Action.CHAAL), view.stake, 2 * view.stake]
    for amount in amounts:
        if amount.replace(",", "") not in map(str, meant):
            raise ValueError(f"a {action.name.lower()} does not cost {amount[:20]!r}")


def _only(actions: set[Action]) -> Action:
    if len(actions) > 1:
        named = " or ".join(action.name.lower() for action in sorted(actions))
        raise ValueError(f"that could mean {named}: name one move")
    return actions.pop()


def _spoken(text: str) -> str:
    """In lower case, without the thinking and Markdown's emphasis."""
    text = text.casefold().translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", MARK))
    first, *rest = _NOT_THE_ANSWER.split(text)
    kept, depth = [first], 0
    for closes, part in zip(rest[::2], rest[1::2], strict=True):
        if closes and not depth:  # the opening tag was in the prompt
            kept.clear()
        depth = max(depth - 1, 0) if closes else depth + 1
        if not depth:
            kept.append(part)
    text = re.sub(r"(?m)^ *\* ", "- ", "\n".join(kept))
    text = re.sub(
        r"```\w*+$|[*`$]|\\[\[\]()]|^#++|(?<!\w)_++|(?<!_)_++(?!\w)", "", text, flags=re.M
    )
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))


def _one_word(word: str, view: View) -> list[Action]:
    """What a whole answer of one word, or the start of one, may mean."""
    if word in ("yes", "y", "no", "n") and Action.ACCEPT in view.legal:
        return [Action.ACCEPT if word[0] == "y" else Action.REFUSE]
    with suppress(ValueError):
        return [parse_action(word)]
    spellings = [(action.name.lower(), action) for action in Action] + [("see", Action.LOOK)]
    started = [action for name, action in spellings if word and name.startswith(word)]
    return [action for action in started if action in view.legal] or started


def _with_marks(text: str, view: View) -> str:
    """Every way to mark an answer as `MARK` before it, and quotations blanked."""

    def bracketed(found: re.Match[str]) -> str:
        return MARK + found[1].strip() if grammar.choice(found[1].strip()) else found[0]

    def quoted(found: re.Match[str]) -> str:
        inner = found[1] or found[2] or ""
        choice = grammar.choice(inner)
        return inner if found[0] == text or (choice and choice.form == "bare") else '"quoted"'

    text = _without_json(text, view)
    text = _TAGGED.sub(lambda found: MARK + found[2].strip(), text.replace("><", ">\n<"))
    text = _BOXED.sub(lambda found: MARK + found[1].strip(), text)
    if text.count("[") + text.count('"') + text.count("'") > 10 * MAX_SENTENCES:
        raise ValueError("that has too many brackets and quotes to read")
    text = _QUOTED.sub(quoted, _BRACKETED.sub(bracketed, text))
    return _LABEL_ALONE.sub(r"\1: ", text)


def _without_json(text: str, view: View) -> str:
    """Each JSON object as lines with its move and its amount. A broken one as a mark of no move."""
    source = text if '"' in text else text.replace("'", '"')  # as Python prints a dict
    decoder = json.JSONDecoder(object_pairs_hook=tuple, strict=False)
    parts, done = [], 0
    while start := re.compile(r'\{\s*+"').search(source, done):
        parts.append(text[done : start.start()])
        try:
            pairs, done = decoder.raw_decode(source, start.start())
            parts.append("\n".join(_json_lines(pairs, view)))
        except (ValueError, RecursionError):
            return "".join(parts) + MARK
    return "".join(parts) + text[done:]


def _json_lines(pairs: tuple[tuple[str, Any], ...], view: View) -> list[str]:
    marks, notes = [], []
    for key, value in pairs:
        if key in ("player", "seat", "actor") and value not in (view.seat, seat_name(view.seat)):
            return [MARK]
        labelled = re.fullmatch(rf"(?:(?:my|final|chosen)[ _]?)?(?:{LABEL})|final", key)
        if isinstance(value, tuple) and key in _TOOL_CALL:
            notes += _json_lines(value, view)
        elif labelled:
            marks.append(MARK + (value.strip() if isinstance(value, str) else ""))
        elif value is None or key.startswith(("pot", "stack")):
            continue
        elif _SIZE_KEYS.search(key):
            notes.append(f"amount: {value}")
        elif value is True and grammar.named(key):
            notes.append(f"{key}: true")
        elif key.endswith(("type", "kind")) and grammar.named(str(value)):
            notes.append(str(value))
    return marks + notes


def _choices(text: str, strict: bool) -> list[Choice]:
    """The choices of the plainest kind that there is, and any that dispute them."""
    lines = text.strip().splitlines()
    split = [re.split(r"(?<=[.!?])(?<!e\.g\.) ", line) for line in lines]
    if sum(map(len, split)) > MAX_SENTENCES:
        raise ValueError(f"an answer may have at most {MAX_SENTENCES:,} sentences")
    sentences: list[str] = []
    marked: dict[int, Choice] = {}
    alone: dict[int, Choice] = {}
    stated: dict[int, Choice] = {}
    for line, before, parts in zip(lines, ["", *lines], split, strict=False):
        for sentence in parts:
            sentences.append(sentence)
            found = grammar.choice(re.sub(r"^- (?=[^:]{1,20}:)", "", sentence))
            if not found or _HEADING.search(before[-200:]):
                continue
            if found.form == "marked":
                if sentence == line or not re.match(rf"{OTHERS}(?:'s \w+)?[:.]", line):
                    marked[len(sentences) - 1] = found
            elif found.form == "bare":
                if sentence == line:
                    alone[len(sentences) - 1] = found
            elif not _SPEAKER.match(line):
                stated[len(sentences) - 1] = found
    if not alone.keys() & {0, len(sentences) - 1}:  # in the middle it is more likely a heading
        alone = {}
    if marked or (alone and not strict):
        return _standing(marked | alone, sentences)
    return [] if strict or not stated else _standing_statements(stated, sentences)


def _standing(choices: dict[int, Choice], sentences: list[str]) -> list[Choice]:
    """The choices, unless what comes after the last of them takes it back or chooses again."""
    last = choices[max(choices)]
    after = [last.reason, *sentences[max(choices) + 1 :]]
    if any(map(_TAKEN_BACK.search, after)):
        return []
    rivals = grammar.named(" ".join(after).partition("actually")[2])
    for sentence in after:
        if grammar.is_marked(sentence) and not grammar.choice(sentence):
            return []
        rivals |= grammar.claimed(sentence)
    return [*choices.values(), *(last._replace(action=action) for action in rivals)]


def _standing_statements(choices: dict[int, Choice], sentences: list[str]) -> list[Choice]:
    """A statement is the weakest choice: no other move may be claimed before it or named after."""
    place, last = max(choices.items())
    before, after = sentences[:place], sentences[place + 1 :]
    if (after and last.form == "wish") or any(map(_HEDGED.search, [last.reason, *after])):
        return []
    if before and re.search(grammar.TENTATIVE, before[-1].replace("i could", "")) and after:
        return []  # it is part of a story: "Suppose he looks. I raise. He packs."
    rivals = grammar.named(" ".join([last.reason, *after])).union(*map(grammar.claimed, before))
    standing = _standing(choices, sentences)
    return standing and [*standing, *(last._replace(action=action) for action in rivals)]
