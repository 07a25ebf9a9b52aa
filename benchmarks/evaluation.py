"""Evaluation: what control variates save, whether the intervals are honest, and plain speed.

Each part but `players` plays a trained agent against `textbook`.
"""

import resource
import time
from dataclasses import replace
from statistics import mean, stdev
from typing import Literal

import tyro

import teenpatti_env as tp
from teenpatti_agents import evaluate, load
from teenpatti_agents.evaluation.aivat import PILOT_HANDS, fit_aivat
from teenpatti_agents.evaluation.duels import Duel, boots_a_hand
from teenpatti_agents.evaluation.duplicate import Block, DuplicateBatch
from teenpatti_agents.evaluation.runner import Scores, measure, pool
from teenpatti_agents.evaluation.stats import Estimate
from teenpatti_agents.seeds import Purpose, stream
from teenpatti_agents.solver import exact_value

TEXTBOOK = load("textbook")
HANDS, ROUNDS = 262_144, 8
SEEDS, SEEDS_A_FIT, DEALS_A_SEED = 2000, 400, 2000


class Plain(Duel):
    """Columns for each seat's hand on its own, whose variances are those of plain averaging."""

    def play(self, block: Block) -> Scores:
        batch = DuplicateBatch(self.agents, self.rules, block)
        batch.play_out()
        return Scores(batch.boots()[batch.rows, batch.hero].reshape(block.deals, -1))


def variance(agent: tp.Agent, rules: tp.Rules) -> None:
    fit_aivat([TEXTBOOK, agent], rules, stream(0, Purpose.PILOT), hands=1)  # compiles
    started = time.process_time()
    aivat = fit_aivat([TEXTBOOK, agent], rules, stream(0, Purpose.PILOT))
    print(f"pilot of {PILOT_HANDS:,} hands and fit: {time.process_time() - started:.1f} s of CPU")
    duels = {
        "plain": Plain(agent, TEXTBOOK, rules),
        "every seat": Duel(agent, TEXTBOOK, rules),
        "control variates": Duel(agent, TEXTBOOK, rules, aivat),
    }
    spread, seconds = dict.fromkeys(duels, 0.0), dict.fromkeys(duels, 0.0)
    for turn in range(ROUNDS):  # in turns, so that a slow spell hits them all
        for name, duel in duels.items():
            started = time.process_time()
            seed = stream(turn, Purpose.EVALUATION)
            moments = measure(duel, seed, HANDS // ROUNDS // rules.players).moments
            seconds[name] += time.process_time() - started
            figures = (
                [moments.mean(seat) for seat in range(rules.players)]
                if name == "plain"
                else [boots_a_hand(moments)] * rules.players**2
            )
            spread[name] += sum(map(moments.variance, figures)) * moments.count / rules.players
    print(f"{'':<18}{'variance a hand':>16}{'µs a hand':>11}{'fewer hands':>13}{'less time':>11}")
    for name in duels:
        saving = spread["plain"] / spread[name]
        print(
            f"{name:<18}{spread[name] / ROUNDS:>16.2f}{1e6 * seconds[name] / HANDS:>11.1f}"
            f"{saving:>13.1f}{saving * seconds['plain'] / seconds[name]:>11.1f}"
        )


def coverage(agent: tp.Agent, rules: tp.Rules) -> None:
    exact = exact_value(agent, TEXTBOOK, rules)
    print(f"exact value {exact:+.4f}; {SEEDS} seeds of {DEALS_A_SEED:,} deals")
    for corrected in (False, True):
        estimates, aivat = [], None
        for seed in range(SEEDS):
            if corrected and seed % SEEDS_A_FIT == 0:
                aivat = fit_aivat([TEXTBOOK, agent], rules, stream(seed, Purpose.PILOT))
            duel = Duel(agent, TEXTBOOK, rules, aivat)
            moments = measure(duel, stream(seed, Purpose.EVALUATION), DEALS_A_SEED).moments
            estimates.append(moments.estimate(boots_a_hand(moments)))
        means = [estimate.mean for estimate in estimates]
        pooled = Estimate.around(mean(means), stdev(means) ** 2 / SEEDS, SEEDS)
        covered = mean(estimate.low <= exact <= estimate.high for estimate in estimates)
        print(
            f"{'control variates' if corrected else 'every seat':<18}"
            f"mean {pooled.mean:+.4f} ± {pooled.margin:.4f}, covered in {covered:.1%}"
        )


def speed(agent: tp.Agent, rules: tp.Rules) -> None:
    evaluate(agent, TEXTBOOK, rules, deals=2)  # compiles
    for hands, workers in ((100_000, 1), (1_000_000, 1), (1_000_000, 2)):
        started, deals = time.perf_counter(), hands // rules.players
        with pool(workers) as executor:
            evaluate(agent, TEXTBOOK, rules, deals=deals, control_variates="off", executor=executor)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        memory = f", peak memory {peak:.0f} MB" if workers == 1 else ", their start included"
        print(
            f"{hands:>9,} hands, {workers} workers: {time.perf_counter() - started:.1f} s{memory}"
        )


class Caller(tp.Player):
    """Looks, and then calls."""

    decisions = 0

    def act(self, view: tp.View) -> tp.Action:
        self.decisions += 1
        wanted = tp.Action.LOOK, tp.Action.CHAAL, tp.Action.REFUSE
        return next(action for action in wanted if action in view.legal)

    def tally(self) -> dict[str, int]:
        return {"decisions": self.decisions}


class Listener(Caller):
    def hand_ended(self, view: tp.View) -> None:
        pass


class Packer(Listener):
    """The worst case: it sits down and hears the ending for about one decision."""

    def act(self, view: tp.View) -> tp.Action:
        self.decisions += 1
        return view.legal[0]


def players(agent: tp.Agent, rules: tp.Rules) -> None:
    """Trivial players' decisions a second, with their opponents' moves in the time."""
    long_hands = replace(rules, pot_limit=10 * (rules.pot_limit or 128))
    runs = [
        ("one hand", Caller(), TEXTBOOK, rules, 4000),
        ("one hand", Listener(), TEXTBOOK, rules, 4000),
        ("one hand", Packer(), TEXTBOOK, rules, 4000),
        ("100 hands", Listener(), TEXTBOOK, replace(rules, hands=100), 100),
        ("one hand", Listener(), Listener(), rules, 200),
        ("10 times the pot", Listener(), Listener(), long_hands, 200),
    ]
    for label, player, opponent, table, deals in runs:
        evaluate(player, opponent, table, deals=2)  # compiles
        started = time.process_time()
        result = evaluate(player, opponent, table, deals=deals)
        decisions = result.tally["decisions"] + result.opponent_tally.get("decisions", 0)
        rate = decisions / (time.process_time() - started)
        print(
            f"{label:<18}{result.agent:<9} against {result.opponent:<9}{rate:>9,.0f} a CPU second"
        )


def main(
    part: Literal["variance", "coverage", "speed", "players"],
    /,
    agent: str = "pretrained",
    preset: str | None = None,
) -> None:
    rules = tp.Rules.preset(preset or ("heads_up" if part == "coverage" else "standard"))
    parts = {"variance": variance, "coverage": coverage, "speed": speed, "players": players}
    parts[part](load(agent, rules), rules)


if __name__ == "__main__":
    tyro.cli(main)
