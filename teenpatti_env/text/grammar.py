"""The sentences that plainly choose a move. All else is no choice, whatever moves it names.

    marked    = [lead] label (move | statement)      so my answer is: raise
    statement = [lead] "I" [will...] move            with no pair I'll fold
    move      = verb [object] [amount] [reason]      call your bet of 20 because...

The grammar says what is accepted. The lists of doubtful words can only add refusals. Text is in
lower case, and `MARK` stands where the answer had a tag, a box, brackets or JSON.
"""

import re
from itertools import islice
from typing import Literal, NamedTuple

from ..actions import Action
from .prompt import EFFECTS, FORCES_A_SHOW

MARK = "\0"
LABEL = "move|action|answer|decision|choice"
OTHERS = r"\b(?:opponents?|rivals?|player_?\s?\d|seat \d|p\d|he|she|they|his|her|their)\b"
_CONDITIONAL = (
    r"\b(?:if|unless|when|whenever|until|once|whether|provided|assuming|suppose|imagine|maybe"
    r"|perhaps|usually|normally|often|always|sometimes|later|next|last|previous|earlier|before"
    r"|either|or|says?|said|wrote|example|format)\b|\be\.g\b"
)
TENTATIVE = rf"{_CONDITIONAL}|\b(?:might|could|would)\b"

Form = Literal["marked", "statement", "wish", "bare"]


class Choice(NamedTuple):
    action: Action
    form: Form
    amount: str | None
    blind: bool
    """Whether it says that the bet is a blind one."""
    reason: str
    """The rest of the sentence."""


_WHOSE = r"(?:the|a|an|my|your|his|her|their|this|that|\w{1,24}'s)"
_SIDESHOW = r"(?:(?:side|back)[ _\-]?show|compromise)"
_ASK = r"(?:(?:call|ask|request|pay|go)(?:ing)?(?: for)? )?(?:a |the )?"
_OFFER = rf"(?: it| (?:{_WHOSE} )?(?:{_SIDESHOW}(?: request| offer)?|request|offer))?"
_CARDS = r"(?:my |the )?(?:cards|hand)"
_MOVES = {  # "call a show" must be tried before "call"
    Action.SIDESHOW: rf"{_ASK}{_SIDESHOW}(?: (?:with|from|against) player_\d)?",
    Action.SHOW: rf"{_ASK}show(?: ?down)?",
    Action.PACK: rf"(?:pack|fold|drop(?: out)?)(?:ing|s)?(?: {_WHOSE} (?:hand|cards|one))?",
    Action.LOOK: rf"(?:take a )?(?:look|peek)(?:ing|s)?(?: at {_CARDS})?|see {_CARDS}|see[ns]?",
    Action.RAISE: rf"(?:blind )?(?:re-?)?(?:rais|doubl)(?:es?|ing)(?: {_WHOSE} (?:bet|stakes?))?",
    Action.CHAAL: rf"(?:play )?(?:blind )?(?:chaa?l|call|bet)(?:t?ing|s)?"
    rf"(?: {_WHOSE} (?:bet|raise|chaal))?|(?:play )?blind",
    Action.ACCEPT: rf"accept(?:ing|s)?{_OFFER}",
    Action.REFUSE: rf"(?:(?:refus|declin)(?:es?|ing)|(?:reject|deny)(?:ing|s)?|denies){_OFFER}",
}
_NUMBER = r"\d++(?:,\d{3})*+"
_MOVE = re.compile(
    rf"(?:a )?(?>{'|'.join(f'(?P<{action.name}>{words})' for action, words in _MOVES.items())})\b"
    r"(?: blind\b)?"
    rf"(?:(?: to| for| with| of| by|:)? (?P<amount>{_NUMBER})(?: chips)?"
    rf"| ?\((?:costs? )?(?P<cost>{_NUMBER})(?: chips)?(?:, all your chips)?\))?"
    r"(?:,? (?:now|here|again|first|instead|please|anyway|this (?:time|turn|round))\b)*"
)

# Any form of a move's word, but not as the move of another ("make them fold") or turned down.
_WORDS = {
    Action.PACK: "pack|fold|drop|give up",
    Action.LOOK: "look|peek|see(?= my)",
    Action.CHAAL: "chaa?l|call|bet",
    Action.RAISE: "raise|rais(?=ing)|double",
    Action.SHOW: "show|showdown",
    Action.SIDESHOW: _SIDESHOW,
    Action.ACCEPT: "accept",
    Action.REFUSE: "refuse|decline|reject|deny",
}
_NAME = "|".join(f"(?P<{action.name}>{words})" for action, words in _WORDS.items())
_NAMED = re.compile(
    r"(?P<aside>(?:\b(?:them|him|they|others|opponents|their|his|her|your|not|than|instead of)"
    rf"|n't) (?:to |a |just )?)?\b(?:{_NAME})(?:t?ing)?\b"
)

_FILLER = r"(?:(?:so|ok|okay|well|sure|fine|alright|yes|now|but|therefore|thus|hence|i think),? )*+"
_LEAD = re.compile(
    r"(?:.*(?:[,;] (?:so|therefore)| so|;|\u2014| -),? ?"
    rf"|{_FILLER}(?:with|given|since|because|as|considering|based on|holding|having|instead of"
    r"|rather than|my|i|this|these) [^,:]+, "
    r"|with(?: \w+){1,4} )?" + _FILLER
)
_JUST = r"(?:(?:just|simply|now|definitely|still|therefore) )?"
_I = (
    rf"\b(?:i(?:'ll| will| shall|(?:'m| am) (?:going to|gonna))? {_JUST}"
    r"(?:(?:choose|decide|opt|pick|go with|have to|must)(?: to|:)? )?"
    r"|i(?:'ve| have) (?:decided|chosen) to |let me |let's "
    r"|(?P<wish>i(?:'d| would) like to |i want to )|(?P<now>i(?:'m| am) ))"
)
_LABEL = rf"(?:(?:my|the|final|best|chosen) ){{0,3}}(?:{LABEL})(?: is:?| ?[:=]| ?->| -(?= ))"
_OPENING = re.compile(
    rf"(?P<label>(?:\b{_LABEL} ?(?:to )?)+{MARK}*+|{MARK}++)|{_I}(?P<mark>{MARK}++)?"
)
_REASON = re.compile(
    r"(?:,? ?(?P<cause>because|since)"
    r"| (?P<purpose>(?:in order )?to)(?! (?:a|an|any|the|his|her|their|your|it|that|this)\b)"
    r"|,? (?:as|given|hoping|with (?:my|this|these|a))|, my (?:hand|cards)"
    r"|,? (?P<contrast>rather than|instead of|not)"
    r"|(?P<aside> ?[(\u2013\u2014]| - ))(?:(?<=\W)|\b)(?P<rest>.*)"
)
_TO_SEE = re.compile("(?:see|know|find|check|learn|assess|evaluate|decide|make an informed)")
_SIZE = re.compile(r"\b(?:x?\d+x?|twice|doubled?|raised|two times|more|higher|bigger|max\w*|all)\b")
_DOUBT = re.compile(
    rf"{_CONDITIONAL}|\b(?:then|but|though|actually|wait|mean)\b|\bno\b(?! \w)|^$|->"
)
_HEARSAY = re.compile(rf"{TENTATIVE}|\b(?:thinks?|believes?|expects?|hopes?|where)\b(?<!i think)")
_CLAIM = re.compile(
    rf"(?:(?P<mine>{_I}|\bi(?:'d| would| should) (?:rather )?|{MARK}|\b{_LABEL} ?)"
    r"|\b(?:better|best|option is|play is) "
    r"|\b(?:better|best) to [^.,]{0,40}? and |\bso |, |^)(?:to |a )?"
    rf"(?:{_NAME})(?:t?ing)?\b"
    r"(?(mine)|(?= (?:is|seems) (?:\w+ )?(?:best|better|wiser|right|correct|move|play)"
    r"| is the (?!wrong|worst|bad|weak|timid)(?:\w+ ){1,2}(?:choice|option|move|play)"
    r"| instead|: (?:yes|true)|(?: it(?: is)?)?\W*$))"
)
_MOST_OPENINGS = 6  # tried in one sentence, which keeps the time linear


def choice(sentence: str) -> Choice | None:
    """What a sentence chooses, if it is marked, a statement, or just a move."""
    if sentence.endswith("?"):
        return None
    sentence = sentence.rstrip(" .!")
    if found := _move(sentence, "bare"):
        return found
    for opening in islice(_OPENING.finditer(sentence), _MOST_OPENINGS):
        if _leads_to_a_choice(sentence[: opening.start()], bool(opening["label"])):
            found = _opened(opening, sentence[opening.end() :])
            if found or opening["label"]:
                return found
    return None


def is_marked(sentence: str) -> bool:
    """Whether it is put forward as the answer, readable or not."""
    return MARK in sentence or bool(re.match(_FILLER + _LABEL, sentence))


def named(text: str) -> set[Action]:
    """The moves that a text names, other than those that it turns down or leaves to others."""
    return {_action(found) for found in _NAMED.finditer(text) if not found["aside"]}


def claimed(sentence: str) -> set[Action]:
    """The moves that a sentence seems to settle on, by a looser test than `choice`."""
    if re.search(r"\b(?:if|unless|when|next|later)\b", sentence):
        return set()
    return {_action(found) for found in _CLAIM.finditer(sentence)}


def _leads_to_a_choice(lead: str, labelled: bool) -> bool:
    if not _LEAD.fullmatch(lead) or _HEARSAY.search(re.sub(r"\bi could\b", "", lead)):
        return False
    return not (labelled and re.search(OTHERS, lead) and not re.search(r"\bso,? $", lead))


def _opened(opening: re.Match[str], rest: str) -> Choice | None:
    if opening["label"] or opening["mark"]:
        stated = re.match(_I, rest)
        found = _opened_by_i(stated, rest[stated.end() :]) if stated else _move(rest, "marked")
        return found and found._replace(form="marked")
    return _opened_by_i(opening, rest)


def _opened_by_i(opening: re.Match[str], rest: str) -> Choice | None:
    # "I see" and "I'm blind" are no moves.
    if re.match(r"see(?! my| the)|blind", rest) or (
        opening["now"] and not re.match(r"\w+ing", rest)
    ):
        return None
    return _move(rest, "wish" if opening["wish"] else "statement")


def _move(text: str, form: Form) -> Choice | None:
    if not (found := _MOVE.match(text)):
        return None
    action, rest = _action(found), text[found.end() :]
    if rest.removesuffix(FORCES_A_SHOW) == f": {EFFECTS[action]}":  # the prompt's own line
        rest = ""
    if rest and not _is_a_reason(rest, action, form):
        return None
    return Choice(action, form, found["amount"] or found["cost"], "blind" in found[0], rest)


def _is_a_reason(text: str, action: Action, form: Form) -> bool:
    """Whether what follows a move leaves it as it is."""
    if not (reason := _REASON.fullmatch(text)):
        return False
    if reason["cause"]:
        return True
    rest = reason["rest"].strip()
    if (
        form == "bare"
    ):  # "raise - too dear" weighs a move, and "raise to win is a myth" is about one
        return False
    if _DOUBT.search(rest) or (action == Action.CHAAL and _SIZE.search(rest)):
        return False
    if reason["purpose"] and action in (Action.LOOK, Action.REFUSE):
        # "I look to win" and "I refuse to give up" are other verbs.
        return action == Action.LOOK and bool(_TO_SEE.match(rest))
    if reason["aside"] and re.match(r"not?\b|never|would|could|might", rest):
        return False
    other = _MOVE.match(rest)
    return not other or bool(reason["contrast"]) or rest.startswith((" is", " would"), other.end())


def _action(found: re.Match[str]) -> Action:
    return next(action for action in Action if found[action.name])
