"""What the page may choose before a match, and the match that its choices make."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import cycle, islice
from typing import Any

import teenpatti_env as tp
from teenpatti_env.checks import one_of
from teenpatti_env.rules import MAX_PLAYERS, resolve
from teenpatti_env.text.phrases import MAX_NAME
from teenpatti_env.variants import VARIANTS

from ... import population, shipped
from ...analysis.rivals import DEFAULT, policy_name
from ...baselines import BASELINES
from ...loading import own_rules
from ...population.levels import LEVELS
from ...ranges.beliefs import Rivals
from ..match import Match, NamedAgent, named_agent
from .coaching import Coaching
from .frames import Json, rules_json

MIX = "mix"
"""In place of an agent: that seat's share of `_LINEUP`."""

# Copies of one agent tend to outbid each other for dozens of moves; these three do not.
_LINEUP = (DEFAULT, "textbook", "odds")
_NAMES = ("Asha", "Ravi", "Meera", "Kabir", "Zoya", "Dev", "Tara")
_OFFERED: dict[str, tuple[Any, ...]] = {
    "chips": (500, 1000),
    "hands": (8, 15, 30),
    "variant": tuple(VARIANTS),
    "pot_limit": (None, 32, 128, 1024),
    "stake_limit": (None, 16, 64),
    "blind_limit": (None, 2, 4),
    "a23": ("lowest", "second", "highest"),
    "tie": ("caller_loses", "split"),
    "seen_can_show_blind": (True, False),
    "suits_break_ties": (False, True),
}


@dataclass(frozen=True)
class Lobby:
    """The command line's choices, which the page starts from."""

    rules: tp.Rules
    against: Sequence[str] = ()
    name: str = "You"
    adviser: str | None = None
    stacks: Sequence[int] = ()
    dealer: int | None = None

    @property
    def agents(self) -> tuple[str, ...]:
        """All that the page may name: any other name could run code."""
        built_in = [*LEVELS, *shipped.NAMES, *BASELINES, *population.spelt_out(["population"])]
        return tuple(dict.fromkeys([MIX, *self.against, *built_in]))

    def menu(self) -> Json:
        return {
            "name": self.name,
            "stacks": self.stacks,
            "dealer": self.dealer,
            "rules": rules_json(self.rules),
            "offered": {rule: self._offered(rule) for rule in _OFFERED},
            "variants": {name: variant.summary for name, variant in VARIANTS.items()},
            "agents": self.agents,
            "seated": list(islice(cycle(self.against or [MIX]), MAX_PLAYERS)),
            "nashRules": asdict(own_rules("nash")),
        }

    def match(self, choices: Json, seed: int | None) -> Match:
        """`choices` has `agents`, one a seat, and may have `rules`, `name`, `watch`, `dealer` and
        `stacks`, in which None stands for the rules' chips.
        """
        if not isinstance(agents := choices.get("agents"), list):
            raise ValueError("a match needs a list of agents")
        name = None if choices.get("watch") else str(choices.get("name") or "").strip() or self.name
        rules = self.changed(choices.get("rules", {}), players=len(agents) + (name is not None))
        names = [each for each in _NAMES if each != name]
        seated = []
        for place, choice in enumerate(agents):
            label, agent = self._agent(choice, place, rules)
            room = MAX_NAME - len(f"{names[place]} ()")
            seated.append(NamedAgent(f"{names[place]} ({label[:room]})", agent))
        if isinstance(stacks := choices.get("stacks"), list):
            stacks = [rules.chips if chips is None else chips for chips in stacks]
        return Match(rules, name, seated, seed, stacks, choices.get("dealer"))

    def changed(self, changes: Any, **more: int) -> tp.Rules:
        """The rules, with the page's changes."""
        if not isinstance(changes, dict):
            raise ValueError("rules are given by name")
        for rule, value in changes.items():
            one_of("a rule that the page can set", rule, tuple(_OFFERED))
            if value not in self._offered(rule):
                raise ValueError(f"{rule} can be set to {value!r} only on the command line")
        return resolve(self.rules, changes | more)

    def coaching(self, rules: tp.Rules, seat: int, rivals: Rivals) -> Coaching:
        return Coaching(rules, seat, rivals, policy_name(self.adviser, rules))

    def _offered(self, rule: str) -> list[Any]:
        """The usual values, the command line's, and the ones that nash needs."""
        needed = [] if rule == "hands" else [getattr(own_rules("nash"), rule)]
        return list(dict.fromkeys([*_OFFERED[rule], getattr(self.rules, rule), *needed]))

    def _agent(self, choice: Any, place: int, rules: tp.Rules) -> NamedAgent:
        one_of("an agent", choice, self.agents)
        if choice == MIX and MIX not in self.against:
            choice = _LINEUP[place % len(_LINEUP)]
        return named_agent(choice, rules)
