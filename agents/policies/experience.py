"""What an agent was trained on, and the warning when it is used on something else."""

import math
import shlex
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import teenpatti_env as tp
from teenpatti_env.rules import differences, summary

SELDOM_MATTER = {"a23", "tie", "suits_break_ties"}  # with a full deck


@dataclass(frozen=True)
class Experience:
    rules: tp.Rules
    table_sizes: tuple[int, ...] = ()
    variants: tuple[str, ...] = ()
    between: dict[str, tuple[float, float]] = field(default_factory=dict)
    """If its rules were drawn at random: each rule's ends, in boots."""

    @classmethod
    def of(cls, rules: tp.Rules, details: dict[str, Any]) -> "Experience":
        """From a saved agent's description."""
        settings, covers = details.get("settings", {}), details.get("covers")
        sizes = settings.get("table_sizes", ())
        if not covers:
            return cls(rules, tuple(sizes), tuple(settings.get("variants", ())))
        between = {name: (low, high) for name, (low, high) in covers["between"].items()}
        return cls(rules, tuple(sizes), tuple(covers["variants"]), between)

    def lacks(self, rules: tp.Rules) -> dict[str, Any]:
        """Those of the rules that are new to it, in a way that matters."""
        known = {"boot"}  # agents think in boots
        if rules.players in self.table_sizes:
            known.add("players")
        if rules.variant in self.variants:
            known.add("variant")
        if rules.chips is None and rules.reward == "chips":  # one hand is like the next
            known.add("hands")
        if has_full_deck(rules):
            known |= SELDOM_MATTER
        new = self._undrawn(rules) if self.between else self._changed(rules)
        return {name: getattr(rules, name) for name in new if name not in known}

    def _changed(self, rules: tp.Rules) -> list[str]:
        same_stack = math.isclose(_stack(rules), _stack(self.rules), rel_tol=0.01)
        others = [name for name in differences(rules, self.rules) if name != "chips"]
        return others if same_stack else [*others, "chips"]

    def _undrawn(self, rules: tp.Rules) -> list[str]:
        names = ["players"] * bool(self.table_sizes) + ["variant"]
        names += ["reward"] * (rules.reward != "chips")
        for name, (low, high) in self.between.items():
            value, unit = getattr(rules, name), rules.boot if name == "chips" else 1
            if value is not None and not low <= value / unit <= high:
                names.append(name)
        return names

    def caveat(self, name: str, rules: tp.Rules) -> str | None:
        if self.rules.chips is None and _seldom_all_in(rules):
            rules = replace(rules, chips=None)
        if not (new := self.lacks(rules)):
            return None
        own, fits = summary(self.rules), f"teenpatti train --from {name} fits it to them"
        advice = fits if self.between else f"its own rules are {own}"
        return f"{name} was not trained on {spelt(new)}, and may play badly: {advice}"


def has_full_deck(rules: tp.Rules) -> bool:
    return rules.ranks == tp.Rules().ranks


def _stack(rules: tp.Rules) -> float:
    return rules.chips / rules.boot if rules.chips else math.inf


def _seldom_all_in(rules: tp.Rules) -> bool:
    """Whether a seat can pay every boot of the match, and still half of the largest pot."""
    return rules.pot_limit is not None and _stack(rules) >= rules.hands + rules.pot_limit / 2


def spelt(rules: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in rules.items())


def as_flags(values: dict[str, Any]) -> str:
    """For a command line."""
    words = []
    for name, value in values.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", *map(str, value if isinstance(value, tuple) else [value])]
    return shlex.join(words)


@dataclass
class FitCheck:
    """A loaded agent's `warn_if_unfit(rules)`, which whatever seats the agent calls."""

    caveat: Callable[[tp.Rules], str | None]
    said: set[str] = field(default_factory=set)

    def __call__(self, rules: tp.Rules) -> None:
        if (message := self.caveat(rules)) and message not in self.said:
            self.said.add(message)
            warnings.warn(message, stacklevel=1)  # from one place, so that Python shows it once
