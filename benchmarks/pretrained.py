"""How beatable `pretrained` is, table by table, on one core, and likewise what `solve` finds.

`standard` and `stacks` take half an hour each, `variants` two hours, `random` an hour, and
`starting` and `blind` about ten minutes or less. `solved` is set to take over two hours.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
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
TABLES = {
    "standard": [tp.Rules(players=players) for players in range(2, 8)],
    "stacks": [tp.Rules.preset("app"), *(replace(MATCH, players=count) for count in range(2, 7))],
    "variants": [
        tp.Rules(variant=variant, players=players)
        for variant in VARIANTS
        if variant != "classic"
        for players in range(3, 7)
    ],
}
HOUSE_RULES = tp.Rules(blind_limit=3, pot_limit=100)
COSTLY = 50  # boots


def random_tables(seed: int = 0, variants: int = 6) -> Iterator[tp.Rules]:
    rng = np.random.default_rng(seed)
    while True:
        players, variant = int(rng.integers(2, 8)), str(rng.choice(list(VARIANTS)[:variants]))
        rules = replace(house_rules(rng), players=players, variant=variant)
        if (rules.pot_limit or 0) >= 16:
            yield rules


def attack(agent: str, rules: tp.Rules, minutes: float | None, seed: int) -> float:
    found = ta.exploit(agent, rules, minutes=minutes, seed=seed, threads=1)
    error = Estimate(found.exploitability, found.low, found.high).margin
    print(f"{differences(rules)}: {found.exploitability:.3f} ± {error:.3f}", flush=True)
    return found.exploitability


def starting(seed: int) -> None:
    """Two minutes under house rules, from nothing and from `pretrained`."""
    for start in (None, "pretrained"):
        with tempfile.TemporaryDirectory() as folder:
            train(HOUSE_RULES, Settings(minutes=2, threads=1, start_from=start), folder)
            print(f"from {start or 'nothing'}", end=", ")
            attack(folder, HOUSE_RULES, None, seed)
    print("pretrained as it is", end=", ")
    attack("pretrained", HOUSE_RULES, None, seed)


def solved(rules: tp.Rules, seed: int) -> float:
    """Two minutes of `solve`: what it wins, and the larger of two attacks."""
    agent = solve(rules, minutes=2, seed=seed).agent
    for rival in (*BASELINES, "pretrained"):
        result = ta.evaluate(agent, rival, rules, deals=10_000 // rules.hands, seed=seed)
        print(f"{rival} {result.mean:+.2f} ± {result.estimate.margin:.2f}", end=", ")
    attacks = [ta.exploit(agent, rules, seed=seed + more, method="both") for more in (0, 1)]
    found = max(attacks, key=lambda each: each.exploitability)
    error = Estimate(found.exploitability, found.low, found.high).margin
    print(f"\n{differences(rules)}: {found.exploitability:.3f} ± {error:.3f}", flush=True)
    return found.exploitability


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
    part: Literal["standard", "stacks", "variants", "random", "starting", "blind", "solved"],
    /,
    agent: str = "pretrained",
    minutes: float = 5,
    seed: int = 1,
) -> None:
    if part == "starting":
        starting(seed)
    elif part == "blind":
        blind(agent, seed)
    elif part == "solved":  # on tables that no setting was chosen on
        found = [solved(rules, seed) for rules in islice(random_tables(1, len(VARIANTS)), 20)]
        print(f"mean {np.mean(found):.2f}, worst {max(found):.2f}")
    elif part == "random":
        found = [attack(agent, rules, None, seed) for rules in islice(random_tables(), 20)]
        print(f"mean {np.mean(found):.2f}, worst {max(found):.2f}")
    else:
        for rules in TABLES[part]:
            attack(agent, rules, minutes, seed)


if __name__ == "__main__":
    tyro.cli(main)
