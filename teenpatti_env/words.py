"""Actions as people type them."""

import re

from .actions import Action

_SYNONYMS = {
    Action.PACK: ("pack", "fold", "drop"),
    Action.LOOK: ("look", "see", "seen", "peek"),
    Action.CHAAL: ("chaal", "chal", "call", "bet"),
    Action.RAISE: ("raise", "double"),
    Action.SHOW: ("show", "showdown"),
    Action.SIDESHOW: ("sideshow", "backshow", "compromise"),
    Action.ACCEPT: ("accept",),
    Action.REFUSE: ("refuse", "deny", "denies", "decline", "reject"),
}
_ACTIONS = {word: action for action, words in _SYNONYMS.items() for word in words}
_SEPARATORS = re.compile(r"[\s_\-\u2010-\u2015]+")


def parse_action(word: str) -> Action:
    """The action that a word means, in any letter case, with or without a final s.

    >>> parse_action("Folds"), parse_action("side show")
    (<Action.PACK: 0>, <Action.SIDESHOW: 5>)
    """
    plain = _SEPARATORS.sub("", word).casefold()
    action = _ACTIONS.get(plain, _ACTIONS.get(plain.removesuffix("s")))
    if action is None:
        names = ", ".join(action.name.lower() for action in Action)
        raise ValueError(f"{word[:40]!r} is not an action; the actions are {names}")
    return action
