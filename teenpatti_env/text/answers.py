"""From what a person or a language model answers to a legal move."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..actions import Action, IllegalAction, parse_action
from ..core.view import View
from .phrases import legal_text

_LABEL = r"(?:move|action|answer|decision|choice)"
_LABELLED = re.compile(
    rf"(?:(?<!last )(?<!previous )(?<!'s )(?<!their )\b{_LABEL}[ \"']{{0,3}}[:=>]"
    rf"|\b(?:my|final|best) {_LABEL} is\b:?)\s{{0,9}}([^\n]{{1,200}})"
)
_SECOND_THOUGHTS = re.compile(r"\b(?:actually|no,? wait|second thoughts?|changed? my mind)\b")
_CLAUSES = re.compile(r"([.!?;:\n\u2014]|,(?!\d)|\b(?:and|but|so|because|since|then)\b)")
_WORDS = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|\d[\d,]{0,25}")

# Turns of phrase in which a move's word means something else, and what they do mean.
_IDIOMS = [
    (re.compile(idiom), meaning)
    for idiom, meaning in [
        (r"\b(side|back)[ \-_]show", "sideshow"),
        (r"\b(accept|refuse|decline|reject|deny) (?:\S{1,20} ){0,2}?sideshow", r"\1"),
        (r"\bcall (?:for )?(?:a |the )?(show|sideshow)", r"\1"),
        (r"\b(?:let me|let's|i) see(?= ?[.,:]| that| what| how| if| an? )", ""),
        (r"\b(raise|double|call) (?:the|my) bet\b", r"\1"),
        (r"\b(?:your|their|his|her|that) (?:bet|raise|chaal)\b(?! [0-9])", ""),
    ]
]
_NO = re.compile(r"\b(?:not|never|cannot|nor|neither|without|avoid|than|instead of)\b|n't\b")
_TURNED_DOWN = re.compile(rf"(?:{_NO.pattern}|\bno)(?: (?:want|going|to|a|just))*$")
_DOUBT = re.compile(r"\b(?:if|unless|whether|too|bad|unwise|risky|mistake|against it|no point)\b")


class _Mention(NamedTuple):
    action: Action
    amount: int | None = None
    firm: bool = True


def parse_move(text: str, view: View) -> Action:
    """The legal move that an answer names.

    Raises `IllegalAction`, with the rule, for a move that is not allowed, and `ValueError` if the
    answer names no move or leaves a choice between two.
    """
    if not isinstance(text, str):
        raise ValueError(f"an answer must be text, not {type(text).__name__}")
    mentions = _answer(text, view)
    actions = sorted({mention.action for mention in mentions})
    choices = f"; the legal moves are {legal_text(view)}" if view.legal else ""
    if len(actions) > 1:
        named = " or ".join(action.name.lower() for action in actions)
        raise ValueError(f"that could mean {named}: name one move{choices}")
    if not any(mention.firm for mention in mentions):
        raise ValueError(f"{text.strip()[:40]!r} does not choose a move{choices}")
    action = actions[0]
    if objection := view.objections[action]:
        raise IllegalAction(f"{action.name.lower()} is not allowed: {objection}{choices}")
    for mention in mentions:  # "bet 40" may well mean a raise
        if action == Action.CHAAL and mention.amount not in (None, view.price(action)):
            raise ValueError(f"a chaal does not cost {mention.amount:,}{choices}")
    return action


def _answer(text: str, view: View) -> list[_Mention]:
    """The moves named where the answer is plainest: after a label, alone on a line, or anywhere."""
    text = text.casefold().replace("\u2019", "'").rpartition("</think>")[2].partition("<think>")[0]
    text = re.sub(r"[*`]", "", text)
    if short := _short(text.strip(" \t\r\n.!\"'"), view):
        return [_Mention(action) for action in short]
    for idiom, meaning in _IDIOMS:
        text = idiom.sub(meaning, text)
    verdicts = [_first_sentence(answer) for answer in _LABELLED.findall(text)]
    lines = text.strip().splitlines()
    if any(map(_is_bare, lines[:1] + lines[-1:])):  # one in the middle is more likely a heading
        verdicts += filter(_is_bare, lines)
    if verdicts and _SECOND_THOUGHTS.search(after := text.rpartition(verdicts[-1])[2]):
        verdicts.append(after)
    return list(_mentions("\n".join(verdicts) or text))


def _short(word: str, view: View) -> list[Action]:
    """What a whole answer of one word, or the start of one, may mean."""
    if word in ("yes", "y", "no", "n") and Action.ACCEPT in view.legal:
        return [Action.ACCEPT if word[0] == "y" else Action.REFUSE]
    if word in ("blind", "play blind") and not view.seen[view.seat]:
        return [Action.CHAAL]
    if (action := _action(word)) is not None:
        return [action]
    spellings = [(action.name.lower(), action) for action in Action] + [("see", Action.LOOK)]
    started = [action for name, action in spellings if word and name.startswith(word)]
    return [action for action in started if action in view.legal] or started


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[.!?])\s|\", ?\"|\s[(\-\u2013\u2014]\s?(?=[a-z])", text)[0]


def _is_bare(line: str) -> bool:
    words = [word for word in _WORDS.findall(line) if not word[0].isdigit()]
    return len(words) == 1 and _action(words[0]) is not None and not line.rstrip().endswith(":")


def _mentions(text: str) -> Iterator[_Mention]:
    """Every move that is named and not turned down, as in "I won't pack"."""
    parts = _CLAUSES.split(text)
    for clause, end in zip(parts[::2], [*parts[1::2], ""], strict=True):
        words = _WORDS.findall(clause)
        noes = len(_NO.findall(clause))
        doubt = end == "?" or bool(_DOUBT.search(clause))
        turned_down = False
        for place, word in enumerate(words):
            # In a sentence, "raises" and "seen" tell of others or of the past.
            action = None if word.endswith("s") or word == "seen" else _action(word)
            if action is None:
                continue
            if noes <= 1 and _TURNED_DOWN.search(" ".join(words[max(place - 6, 0) : place])):
                turned_down = True
                continue
            following = "".join(words[place + 1 : place + 2]).replace(",", "")
            amount = int(following) if following.isdecimal() else None
            # The "no" of "raise rather than pack" is spent on the pack.
            spent = not turned_down and words[place + 1 : place + 2] in (["rather"], ["instead"])
            yield _Mention(action, amount, not doubt and (not noes or spent))


def _action(word: str) -> Action | None:
    try:
        return parse_action(word)
    except ValueError:
        return None
