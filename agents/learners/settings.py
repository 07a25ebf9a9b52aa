"""What a run can be told."""

import math
from dataclasses import asdict, dataclass, replace
from os import PathLike, fspath
from typing import Any, Literal, get_args

from tyro.conf import Suppress

import teenpatti_env as tp
from teenpatti_env.checks import one_of, whole_number
from teenpatti_env.rules import deepest_pot, differences
from teenpatti_env.stacks import as_deep

from ..baselines import BASELINES
from ..policies.experience import as_flags
from ..seeds import MAX_SEED
from .random_rules import coverage

Algorithm = Literal["maskable-ppo", "selfplay"]
SelfPlayMethod = Literal["auto", "ranges", "ppo"]

DEFAULT_MINUTES = 4.0  # with start-up and the closing evaluation, under five

SMALL_POT = 32  # boots
TREE_BUDGET = 700  # moves
# In pots any deeper than these, a single update without a budget can take gigabytes.
_DEEP_POT, _DEEP_BLIND_POT = 128, 64  # boots; the second is for long runs of blind bets
FEW_BLIND_BETS = 6

_CLASHES = {
    "random_stacks": ("random_rules", "exploitability_every", "variants"),
    "variants": ("random_rules",),
}


@dataclass(frozen=True)
class Settings:
    """How to train, in detail."""

    algo: Algorithm = "selfplay"
    minutes: Suppress[float | None] = None  # the command lists the suppressed ones in other groups
    steps: int | None = None
    """Stop after this many moves in all: every seat's in selfplay, the learner's otherwise."""
    seed: int = 0
    device: str = "cpu"
    """cpu, cuda, cuda:N, or auto for a GPU if there is one. Ranks count on from GPU N."""
    threads: int | None = None
    """By default a thread a core: up to 8 in ranges, where no result depends on it, else 4."""
    opponents: tuple[str, ...] = tuple(BASELINES)
    """The agents to train against; in selfplay, besides itself and its past versions."""
    table_sizes: tuple[int, ...] = ()
    """Selfplay: train at each of these numbers of players. Repeat one to give it more tables."""
    hidden: tuple[int, ...] | None = None
    """The widths of the network's hidden layers. By default three of 128 in ranges, else of 64."""
    learning_rate: float | None = None
    """At the start; it then falls. By default the algorithm's own."""
    entropy: float | None = None
    """The weight of the bonus for mixing one's play, at the start. By default likewise."""
    magnet: float = 0.05
    """Selfplay: the weight of the pull towards the slowly moving average of the policy."""
    league_share: float = 0.4
    """Selfplay: the share of tables with opponents from the league, at the start."""
    hands_per_update: int = 4096
    """Selfplay: tables played between updates, on each rank; in ranges, moves for each seat."""
    exploitability_every: float | None = None
    """Log the exploitability every so many minutes: exact, or else from a brief attack."""
    checkpoint_every: float = 15.0
    """Seconds between checkpoints."""
    method: SelfPlayMethod = "auto"
    """Selfplay: ranges learns for all hands at once, ppo for those dealt. auto takes ranges, but
    ppo under reward=win."""
    exploiter_share: float = 0.25
    """Ranges, with three or more players or --unilateral: the share of tables with an attacker."""
    league_floor: float = 0.05
    """Ranges, with three or more players: the share of tables that the league never fades below."""
    start_from: Suppress[str | None] = None
    random_rules: bool = False
    """Ranges: train on rules drawn afresh for each update, at 2 to 7 seats or --table-sizes."""
    small_pots: Suppress[bool | Literal["auto"]] = "auto"
    unilateral: bool = False
    """Ranges: harden an agent that is already sound, in the lines where one player deviates."""
    house_rules_only: bool = False
    """With --random-rules: never draw a preset's betting, which has an agent of its own."""
    tree_budget: Suppress[int | Literal["auto"] | None] = "auto"
    random_stacks: tuple[int, int] | None = None
    """Draw each seat's chips for every episode, between these two, on a log scale."""
    variants: tuple[str, ...] = ()
    """Ranges: train on each of these built-in variants."""

    def __post_init__(self) -> None:
        one_of("algo", self.algo, get_args(Algorithm))
        one_of("method", self.method, get_args(SelfPlayMethod))
        check_effort(self.minutes, self.steps, self.seed, self.threads)
        whole_number("hands_per_update", self.hands_per_update, 64, 1 << 20)
        if self.tree_budget not in (None, "auto"):
            whole_number("tree_budget", self.tree_budget, 1)
        if not isinstance(self.small_pots, bool) and self.small_pots != "auto":
            raise ValueError(f"small_pots must be True, False or 'auto', not {self.small_pots!r}")
        for name in ("learning_rate", "exploitability_every"):
            _check_amount(name, getattr(self, name), zero=False)
        for name in ("entropy", "magnet", "checkpoint_every"):
            _check_amount(name, getattr(self, name), zero=True)
        for name in (
            "opponents",
            "table_sizes",
            "hidden",
            "random_stacks",
            "variants",
        ):  # from JSON
            if getattr(self, name) is None and getattr(Settings, name) is None:
                continue
            if not isinstance(getattr(self, name), list | tuple):
                raise ValueError(f"{name} must be a tuple, not {getattr(self, name)!r}")
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for width in self.widths:
            whole_number("hidden", width, 1, 4096)
        for name in ("league_share", "exploiter_share", "league_floor"):
            _check_amount(name, getattr(self, name), zero=True)
            if getattr(self, name) > 1:
                raise ValueError(f"{name} must be from 0 to 1, not {getattr(self, name)}")
        if isinstance(self.start_from, PathLike):
            object.__setattr__(self, "start_from", fspath(self.start_from))
        if not isinstance(self.start_from, str | None):
            raise ValueError(f"start_from must be an agent's name, not {self.start_from!r}")
        if self.random_stacks is not None and len(self.random_stacks) != 2:
            raise ValueError(f"random_stacks must be a low and a high, not {self.random_stacks}")
        for name, others in _CLASHES.items():
            for other in others:
                if getattr(self, name) and getattr(self, other):
                    raise ValueError(f"{name} cannot go with {other}")
        if self.house_rules_only and not self.random_rules:
            raise ValueError("house_rules_only needs random_rules")
        for variant in self.variants:
            one_of("variants", variant, coverage()["variants"])
        if self.algo == "maskable-ppo" and self.method == "ranges":
            raise ValueError("method ranges is for selfplay, not for maskable-ppo")
        if self.algo == "maskable-ppo" and (self.table_sizes or not self.opponents):
            raise ValueError("maskable-ppo needs at least one opponent, and takes no table_sizes")

    @property
    def widths(self) -> tuple[int, ...]:
        return (128 if self.method == "ranges" else 64,) * 3 if self.hidden is None else self.hidden

    @property
    def stacks(self) -> tp.RandomStacks | None:
        return tp.RandomStacks(*self.random_stacks) if self.random_stacks else None

    def for_rules(self, rules: tp.Rules) -> "Settings":
        """With all that was left open decided, so that a later release resumes the run alike."""
        if self.method == "ranges" and rules.reward == "win":
            raise ValueError("method ranges plays each hand for its chips: reward=win needs ppo")
        by_ranges = self.algo == "selfplay" and self.method != "ppo" and rules.reward != "win"
        largest = max((as_deep(x, self.stacks) for x in self.all_rules(rules)), key=deepest_pot)
        small = not self.random_rules and deepest_pot(largest) <= SMALL_POT
        long = self.random_rules or _hands_run_long(largest)
        best: dict[str, Any] = {
            "method": "ranges" if by_ranges else "ppo",
            "small_pots": by_ranges and small,
            "tree_budget": TREE_BUDGET if by_ranges and long else None,
        }
        decided = replace(self, **{x: best[x] for x in best if getattr(self, x) == "auto"})
        for name in ("random_rules", "small_pots", "unilateral", "tree_budget", "variants"):
            if getattr(decided, name) and not by_ranges:
                raise ValueError(f"{name} needs selfplay by ranges")
        return replace(decided, hidden=decided.widths)

    def all_rules(self, rules: tp.Rules) -> list[tp.Rules]:
        if self.table_sizes and rules.players not in self.table_sizes:
            raise ValueError(f"table_sizes must include players, which is {rules.players}")
        if self.variants and rules.variant not in self.variants:
            raise ValueError(f"variants must include variant, which is {rules.variant}")
        return [replace(rules, players=size) for size in self.table_sizes or [rules.players]]

    def share_done(self, steps: int, seconds: float) -> float:
        minutes = self.minutes or (math.inf if self.steps else DEFAULT_MINUTES)
        return max(steps / (self.steps or math.inf), seconds / 60 / minutes)


def check_effort(minutes: float | None, steps: int | None, seed: int, threads: int | None) -> None:
    whole_number("seed", seed, 0, MAX_SEED)
    for name, value in ("steps", steps), ("threads", threads):
        if value is not None:
            whole_number(name, value, 1)
    _check_amount("minutes", minutes, zero=False)


def _hands_run_long(rules: tp.Rules) -> bool:
    few_blind_bets = rules.blind_limit is not None and rules.blind_limit <= FEW_BLIND_BETS
    return deepest_pot(rules) > (_DEEP_POT if few_blind_bets else _DEEP_BLIND_POT)


def _check_amount(name: str, value: Any, zero: bool) -> None:
    if value is None and getattr(Settings, name) is None:
        return
    if not (isinstance(value, int | float) and 0 <= value < math.inf and (zero or value)):
        raise ValueError(f"{name} must be {'0 or more' if zero else 'above 0'}, not {value}")


def command(rules: tp.Rules, settings: Settings, steps: int) -> str:
    """The command that trains the same agent again."""
    defaults = asdict(Settings()) | {"algo": None, "seed": None}
    chosen = asdict(settings) | {"minutes": None, "steps": steps}
    flags: dict[str, Any] = differences(rules)
    flags |= {name: value for name, value in chosen.items() if value != defaults[name]}
    return f"teenpatti train {as_flags(flags)}"
