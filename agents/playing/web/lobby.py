"""What the page may choose before a match, and the match that its choices make."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import teenpatti_env as tp
from teenpatti_env.checks import one_of
from teenpatti_env.rules import MAX_PLAYERS, resolve
from teenpatti_env.text.phrases import MAX_NAME
from teenpatti_env.variants import VARIANTS

from ... import population, shipped
from ...analysis.rivals import DEFAULT, agent_called, name_parts, policy_name
from ...baselines import BASELINES
from ...loading import NAMES, load_quietly, own_rules, saved_folder
from ...policies.tabular import Solved
from ...population.levels import LEVELS
from ...ranges.beliefs import Rivals
from ..match import Match, NamedAgent, named_agent
from .coaching import Coaching
from .frames import Json, rules_json

MIX = "mix"
"""In place of an agent: that seat's share of `_LINEUP`."""

# Copies of one agent tend to outbid each other for dozens of moves; these three do not.
_LINEUP = (DEFAULT, "textbook", "odds")
_USUAL = "medium"
_NAMES = ("Asha", "Ravi", "Meera", "Kabir", "Zoya", "Dev", "Tara")
_OFFERED: dict[str, tuple[Any, ...]] = {
    "chips": (500, 1000, None),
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

    @cached_property
    def tables(self) -> dict[str, tp.Rules]:
        """The rules of each agent that can play only the game that it solves."""
        saved = [name for name in self.against if saved_folder(name)]
        solved = [name for name in saved if isinstance(load_quietly(name, None), Solved)]
        return {name: own_rules(name) for name in ["nash", *solved]}

    def menu(self) -> Json:
        return {
            "name": self.name,
            "stacks": self.stacks,
            "dealer": self.dealer,
            "rules": rules_json(self.rules),
            "offered": {rule: self._offered(rule) for rule in _OFFERED},
            "variants": {name: variant.summary for name, variant in VARIANTS.items()},
            "agents": self.agents,
            "seated": list(islice(cycle(self.against or [_USUAL]), MAX_PLAYERS)),
            "levels": list(LEVELS),
            "tables": {name: rules_json(self._table(name, self.rules)) for name in self.tables},
        }

    def possible(self, rules: tp.Rules) -> Json:
        """For `players` and each rule, the values that go with the rest of these rules."""
        offered = {rule: self._offered(rule) for rule in _OFFERED}
        possible: Json = {}
        for rule, values in (offered | {"players": list(range(2, MAX_PLAYERS + 1))}).items():
            for value in dict.fromkeys([*values, getattr(rules, rule)]):
                with suppress(ValueError):
                    replace(rules, **{rule: value})
                    possible.setdefault(rule, []).append(value)
        return possible

    def match(self, choices: Json, seed: int | None) -> Match:
        """`choices` has `agents`, one a seat, and may have `rules`, `name`, `watch`, `dealer` and
        `stacks`, in which None stands for the rules' chips.
        """
        if not isinstance(agents := choices.get("agents"), list):
            raise ValueError("a match needs a list of agents")
        name = None if choices.get("watch") else str(choices.get("name") or "").strip() or self.name
        for choice in agents:
            one_of("an agent", choice, self.agents)
        players = len(agents) + (name is not None)
        rules = self.changed(choices.get("rules", {}), players=players)
        if solved := next((each for each in agents if each in self.tables), None):
            rules = self._table(solved, rules)
            if rules.players != players:
                raise ValueError(f"{solved} plays only at a table of {rules.players}")
        names = [each for each in _NAMES if each != name]
        seated = []
        for place, choice in enumerate(agents):
            label, agent = self._agent(choice, place, rules)
            room = MAX_NAME - len(f"{names[place]} ()")
            seated.append(NamedAgent(f"{names[place]} ({label[:room]})", agent))
        if isinstance(stacks := choices.get("stacks"), list):
            stacks = [rules.chips if chips is None else chips for chips in stacks]
        return Match(rules, name, seated, seed, stacks, choices.get("dealer"))

    def seated_in(self, history: tp.History) -> tuple[str | None, list[str]]:
        """The person's name in a saved match, or None if it was watched, and the agents."""
        names = list(history.names or ())
        watched = [name_parts(name)[0] for name in names if name_parts(name)[1]]
        name = None if watched == list(_NAMES[: len(names)]) else names.pop(0)
        labels = [Path(agent).name for agent in {*self.against, *NAMES}]
        agents = []
        for each in names:
            agent = agent_called(each, self.against)
            if not agent or labels.count(Path(agent).name) > 1:
                raise ValueError(f"to carry it on, start with --against and the agent of {each}")
            agents.append(agent)
        return name, agents

    def match_like(self, history: tp.History, seed: int | None) -> Match:
        """With a saved match's seats and cards, before its first move."""
        name, agents = self.seated_in(history)
        names, first = (history.names or ())[-len(agents) :], next(history.replay().played())
        seated = [
            NamedAgent(label, named_agent(agent, history.rules).agent)
            for label, agent in zip(names, agents, strict=True)
        ]
        deals = [hand.deal for hand in history.hands]
        return Match(history.rules, name, seated, seed, first.stacks, first.dealer, deals)

    def changed(self, changes: Any, **more: int) -> tp.Rules:
        """The rules, with the page's changes."""
        if not isinstance(changes, dict):
            raise ValueError("rules are given by name")
        for rule, value in changes.items():
            one_of("a rule that the page can set", rule, tuple(_OFFERED))
            if value not in self._offered(rule):
                raise ValueError(f"{rule} can be set to {value!r} only on the command line")
        if changes.get("variant", self.rules.variant) != "classic":  # the choice waits for classic
            changes = changes | {"suits_break_ties": False}
        return resolve(self.rules, changes | more)

    def coaching(self, rules: tp.Rules, seat: int, rivals: Rivals) -> Coaching:
        return Coaching(rules, seat, rivals, policy_name(self.adviser, rules))

    def _offered(self, rule: str) -> list[Any]:
        """The usual values, and the command line's."""
        return list(dict.fromkeys([*_OFFERED[rule], getattr(self.rules, rule)]))

    def _table(self, solved: str, rules: tp.Rules) -> tp.Rules:
        """With unlimited chips, a solution holds for any boot and number of hands."""
        own = self.tables[solved]
        return own if own.chips else replace(own, boot=rules.boot, hands=rules.hands)

    def _agent(self, choice: str, place: int, rules: tp.Rules) -> NamedAgent:
        if choice == MIX and MIX not in self.against:
            choice = _LINEUP[place % len(_LINEUP)]
        return named_agent(choice, rules)
