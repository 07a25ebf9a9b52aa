"""How beatable `pretrained` is, table by table, and likewise what two minutes of `solve` find.

Each figure is the largest of an attack for each seed, at the default effort on one core. Two run
side by side, so a table takes a little over two minutes, and over four if it is solved first.
"""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from multiprocessing import get_context
from typing import Literal

import numpy as np
import tyro

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents.baselines import BASELINES
from teenpatti_agents.evaluation import Estimate
from teenpatti_agents.learners.random_rules import house_rules
from teenpatti_agents.solver import solve
from teenpatti_agents.training import Settings, train
from teenpatti_env.arrays import Floats, Masks
from teenpatti_env.rules import differences
from teenpatti_env.variants import VARIANTS

MATCH = tp.Rules.preset("match")
HOUSE_RULES = tp.Rules(blind_limit=3, pot_limit=100)
COSTLY = 50  # boots


def random_tables(seed: int) -> Iterator[tp.Rules]:
    rng = np.random.default_rng(seed)
    while True:
        players, variant = int(rng.integers(2, 8)), str(rng.choice(list(VARIANTS)))
        rules = replace(house_rules(rng), players=players, variant=variant)
        if (rules.pot_limit or 0) >= 16:
            yield rules


def in_variants(*names: str) -> list[tp.Rules]:
    return [tp.Rules(variant=name, players=count) for name in names for count in range(3, 7)]


TABLES = {
    "standard": [tp.Rules(players=count) for count in range(2, 8)],
    "app": [tp.Rules.preset("app", players=count) for count in range(2, 8)],
    "match": [replace(MATCH, players=count) for count in range(2, 7)],
    "wild": in_variants("ak47", "lowest_joker"),
    "variants": in_variants("999", "joker", "best_of_four", "muflis"),
    "random": list(islice(random_tables(3), 20)),  # kept for reporting: tune on another seed
}


def attack(agent: str, rules: tp.Rules, seed: int) -> Estimate:
    found = ta.exploit(agent, rules, seed=seed, threads=1)
    return Estimate(found.exploitability, found.low, found.high)


def solved(rules: tp.Rules, folder: str) -> str:
    """Solve the table into this folder, and print what the solution wins."""
    solve(rules, out=folder, minutes=2)
    for rival in (*BASELINES, "pretrained"):
        result = ta.evaluate(folder, rival, rules, deals=4000 // rules.hands)
        print(f"{rival} {result.mean:+.2f} ± {result.estimate.margin:.2f}", end=", ")
    print()
    return folder


def attack_all(targets: list[tuple[str, tp.Rules]], seeds: tuple[int, ...]) -> None:
    figures = []
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        attacks = [[pool.submit(attack, *target, seed) for seed in seeds] for target in targets]
        for (_, rules), begun in zip(targets, attacks, strict=True):
            found = [each.result() for each in begun]
            figures.append(max(each.mean for each in found))
            shown = ", ".join(f"{each.mean:.3f} ± {each.margin:.3f}" for each in found)
            print(f"{differences(rules)}: {shown}", flush=True)
    print(f"mean {np.mean(figures):.2f}, worst {max(figures):.2f}")


def starting(folder: str, seeds: tuple[int, ...]) -> None:
    """Two minutes of `train` under house rules from nothing, from `pretrained`, and none."""
    runs = [
        train(HOUSE_RULES, Settings(minutes=2, threads=1, start_from=start), f"{folder}/{start}")
        for start in (None, "pretrained")
    ]
    attack_all([(str(each), HOUSE_RULES) for each in (*runs, "pretrained")], seeds)


@dataclass
class Impatient:
    """Plays as `agent`, but after so many blind bets it looks, or calls a show if `shows`."""

    agent: tp.Agent
    blind_bets: int
    shows: bool

    def probabilities(self, observation: Floats, action_mask: Masks) -> Floats:
        probabilities: Floats = np.array(self.agent.probabilities(observation, action_mask))
        made = np.rint(tp.as_count(tp.fields(observation).seats.blind_bets[:, 0]))
        stops = (made >= self.blind_bets) & (action_mask[:, tp.Action.LOOK] != 0)
        shows = self.shows & (action_mask[stops, tp.Action.SHOW] != 0)
        moves = np.where(shows, tp.Action.SHOW, tp.Action.LOOK)
        probabilities[stops] = np.eye(len(tp.Action))[moves]
        return probabilities


def blind(name: str, seed: int) -> None:
    """How long copies of an agent bet blind in `match`, and whether stopping sooner would pay."""
    agent = ta.load(name, MATCH)
    tables, rng = tp.Tables(4096, MATCH, seed), np.random.default_rng(seed)
    turn, losses, longest = tables.reset(), [], 0.0
    for _ in range(2000):
        bets = tp.as_count(tp.fields(turn.observation).seats.blind_bets).sum(axis=1)
        longest = max(longest, bets.max())
        probabilities = agent.probabilities(turn.observation, turn.action_mask)
        turn = tables.step(tp.sample_actions(probabilities, rng))
        losses.append(-turn.rewards[turn.hand_ended].min(axis=1))
    costly = np.concatenate(losses) >= COSTLY
    print(f"{costly.mean():.1%} of {len(costly):,} hands cost someone {COSTLY} boots or more")
    print(f"the most blind bets in a hand: {longest:.0f}")
    for bets in (2, 4, 8, 16):
        for shows in (False, True):
            result = ta.evaluate(Impatient(agent, bets, shows), agent, MATCH, deals=2000, seed=seed)
            move, error = "shows if it can" if shows else "looks", result.estimate.margin
            print(f"{move} after {bets} blind bets: {result.mean:+.3f} ± {error:.3f}", flush=True)


def main(
    part: Literal["standard", "app", "match", "wild", "variants", "random", "starting", "blind"],
    /,
    agent: str = "pretrained",
    solves: bool = False,
    seeds: tuple[int, ...] = (0, 1),
) -> None:
    """With `solves`, each table is solved first, and its solution takes the agent's place."""
    with tempfile.TemporaryDirectory() as folder:
        if part == "starting":
            starting(folder, seeds)
        elif part == "blind":
            blind(agent, seeds[0])
        else:
            targets = [
                (solved(rules, f"{folder}/{number}") if solves else agent, rules)
                for number, rules in enumerate(TABLES[part])
            ]
            attack_all(targets, seeds)


if __name__ == "__main__":
    tyro.cli(main)
