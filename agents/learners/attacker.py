"""An attacker trained against copies of a frozen agent, for games too big to solve."""

from collections.abc import Callable, Generator
from contextlib import ExitStack
from dataclasses import replace

import teenpatti_env as tp
from teenpatti_env.checks import require
from teenpatti_env.rules import deepest_pot

from ..policies.network import Network
from ..storage.runs import Progress
from .alone import Alone
from .league import League
from .ranges.learner import RangeLearner
from .settings import TREE_BUDGET, Settings
from .threads import use_threads
from .trainer import explaining_memory, timed_update
from .weights import adopt

_DEEPEST_WITHOUT_BUDGET = 2048  # boots: in a deeper pot even its few trees can fill memory


def learn_to_attack(
    target: tp.Agent, rules: tp.Rules, effort: Settings, start: Network
) -> Generator[tuple[Callable[[], Network], Progress], None, None]:
    """After each update, without end, a way to get the attacker. It plays for the chips."""
    settings = replace(
        effort,
        magnet=0.0,  # a best response has no need to mix
        hands_per_update=2048,
        hidden=start.widths,
        small_pots=start.even_buckets,
        tree_budget=TREE_BUDGET if deepest_pot(rules) > _DEEPEST_WITHOUT_BUDGET else None,
    ).for_rules(replace(rules, reward="chips"))
    league, progress = League([target], share=1.0, solo=True), Progress()
    with ExitStack() as stack, explaining_memory():
        threads = use_threads(stack, effort.threads, by_ranges=True)
        learner = RangeLearner(rules, settings, _on(effort.device), league, threads)
        adopt(learner.inputs, learner.weights["policy"], start)
        learner.dealer.expect_large_trees()
        while True:
            timed_update(learner, progress)
            yield learner.agent, progress


def _on(device: str) -> Alone:
    if device == "cpu":
        return Alone()
    require("torch", "train")
    from .distributed import Distributed

    return Distributed(device, alone=True)
