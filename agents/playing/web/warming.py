"""Compiling what a match will need, while its set-up page is being read."""

import teenpatti_env as tp
from teenpatti_env.core.player import advice

from ...analysis import Coach, review
from ...baselines import BASELINES
from ...loading import load
from ...population.levels import LEVELS
from ..match import Match, named_agent


def warm_up() -> None:
    """In the order of need. Compiled code is the same under all rules."""
    rules = tp.Rules.preset("match", players=3, hands=1)
    match = Match(rules, None, [named_agent(name, rules) for name in LEVELS], seed=0)
    first = match.view
    match.look()
    while not match.over:
        match.play(match.agent_move())
    history = match.history()
    history.replay()
    review(history, 0, Coach(rules, list(LEVELS)[1:], effort=0.01))
    for name in BASELINES:
        advice(load(name), first)
    Coach("heads_up", "tight").prepare()  # exact values, as against nash
