"""Reviews, hints and spots: agreement with the solver, how honest the errors are, and the wait."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Literal

import numpy as np
import tyro

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.analysis import Beliefs, Coach
from teenpatti_agents.analysis.rollouts import error, estimate
from teenpatti_agents.analysis.spots import spot_by
from teenpatti_agents.policies.tabular import Strategy
from teenpatti_agents.solver import best_response
from teenpatti_env.core.player import advice

TABLES = {
    "heads_up": tp.Rules.preset("heads_up"),
    "standard": tp.Rules(),
    "7 players": tp.Rules(players=7),
    "match": tp.Rules.preset("match"),
    "app": tp.Rules.preset("app"),
}


def positions(rules: tp.Rules, agent: tp.Agent) -> Iterator[tp.View]:
    """One decision in ten of seat 0, which plays as `odds` against copies of the agent."""
    env, rng, own = tp.env(rules), np.random.default_rng(0), load("odds")
    env.reset(seed=0)
    while True:
        view = env.view(env.agent_selection)
        if view.seat == 0 and rng.random() < 0.1:
            yield view
        env.step(tp.sample_actions(advice(agent if view.seat else own, view)[None], rng)[0])
        if env.game.over:
            env.reset()


def agreement(count: int) -> None:
    """The exact values beside the solver's, and beside rollouts of its best response."""
    rules = TABLES["heads_up"]
    agent, env = load("nash", rules), tp.env(rules)
    coach, response = Coach(rules, agent), best_response(agent, rules)
    assert isinstance(response.agent, Strategy)
    env.reset(seed=0)
    first = coach.advise(env.view("player_0"))
    print(f"a hand to seat 0: {first.values[first.best] - 1:+.5f} by the review,", end=" ")
    print(f"{response.winnings[0]:+.5f} by the solver")
    gaps, errors = [], []
    for seed, view in enumerate(islice(positions(rules, agent), count)):
        exact = coach.advise(view).values
        mean, covariance = estimate(Beliefs(view, agent), response.agent, seed)
        for action in view.legal[1:]:  # packing is 0 by definition
            gaps.append(mean[action] - exact[action.name.lower()])
            errors.append(error(covariance[action, action]))
    print(
        f"{len(gaps)} estimates: mean gap {np.mean(gaps):+.4f}, median error"
        f" {np.median(errors):.3f}, {np.mean(np.abs(gaps) <= np.add(errors, 1e-4)):.1%} covered"
    )


def speed(count: int) -> None:
    """Each table's first hint is timed too, after the `prepare` that `play` calls."""
    for name, rules in TABLES.items():
        coach, seconds, errors = Coach(rules), [], []
        coach.prepare()
        for view in islice(positions(rules, coach.adviser), count):
            started = time.process_time()
            advised = coach.advise(view)
            seconds.append(time.process_time() - started)
            errors.append(max(advised.errors.values()))
        _report(name, seconds, errors)


def spots(count: int) -> None:
    """Estimated spots beside exact ones, then the wait at each table."""
    rules, covered = TABLES["heads_up"], []
    agent = load("pretrained", rules)
    response = best_response(agent, rules).agent
    assert isinstance(response, Strategy)
    exact, estimated = Coach(rules, agent, response), Coach(rules, agent, response)
    estimated.exact = False
    for view in islice((x for x in positions(rules, agent) if x.cards), count):
        truths, hands = spot_by(exact, view).hands, spot_by(estimated, view).hands
        for truth, hand in zip(truths, hands, strict=True):
            for move in hand.values.keys() - {"pack"}:
                covered.append(abs(hand.values[move] - truth.values[move]) <= hand.errors[move])
    print(f"{len(covered)} estimates: {np.mean(covered):.1%} covered")
    for name, rules in TABLES.items():
        coach, seconds, errors = Coach(rules), [], []
        coach.prepare()
        for view in islice((x for x in positions(rules, coach.adviser) if x.cards), count):
            started = time.process_time()
            hands = spot_by(coach, view).hands
            seconds.append(time.process_time() - started)
            errors.append(sum(hand.share * max(hand.errors.values()) for hand in hands))
        _report(name, seconds, errors)


def _report(table: str, seconds: list[float], errors: list[float]) -> None:
    print(
        f"{table:<10} median {np.median(seconds):.2f} s, slowest {max(seconds):.2f} s;"
        f" the median of the widest errors is {np.median(errors):.2f} boots"
    )


def main(part: Literal["agreement", "speed", "spots"], /, positions: int | None = None) -> None:
    if part == "agreement":
        agreement(positions or 100)
    elif part == "speed":
        speed(positions or 20)
    else:
        spots(positions or 10)


if __name__ == "__main__":
    tyro.cli(main)
