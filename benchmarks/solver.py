"""The solver against OpenSpiel's C++ CFR+ on a short deck, as CPU time to equal exploitability.

The game goes to OpenSpiel as a tree in Gambit's format, so no Python runs in its loop. Deals that
differ only by a renaming of suits are merged, and so are such hands, as in our solver.
With --sizes, times our solver alone on the full deck instead.
"""

import math
import resource
import sys
import time
from collections import Counter
from itertools import product

import pyspiel

import teenpatti_env as tp
from teenpatti_agents.exact.two_player import TwoPlayerGame
from teenpatti_agents.ranges.tree import ENDS, ILLEGAL, Root
from teenpatti_agents.solver import solve
from teenpatti_agents.solver.cfr import ExactSolver
from teenpatti_agents.solver.solution import Effort
from teenpatti_agents.solver.subgame import Subgame

RULES, TARGET = tp.Rules(players=2, pot_limit=8, ranks=3), 0.001


def gambit(game: TwoPlayerGame) -> str:
    hands = list(
        zip(map(set, game.hands.hands.cards.tolist()), game.hands.of.tolist(), strict=True)
    )
    deals = Counter((a, b) for (x, a), (y, b) in product(hands, hands) if not x & y)
    probabilities = " ".join(f'"{a}-{b}" {n}/{deals.total()}' for (a, b), n in deals.items())
    lines = ['EFG 2 R "teen patti" { "0" "1" } ""', f'c "" 1 "" {{ {probabilities} }} 0']
    numbers: list[dict[tuple[int, int], int]] = [{}, {}]

    def write(node: int, deal: tuple[int, int], outcome: int) -> None:
        seat, children = game.tree.seat[node], game.tree.child[node]
        knows = node, deal[seat] if game.tree.seen[node, seat] else -1
        number = numbers[seat].setdefault(knows, len(numbers[seat]) + 1)
        actions = [action for action, child in enumerate(children) if child != ILLEGAL]
        names = " ".join(f'"{action}"' for action in actions)
        lines.append(f'p "" {seat + 1} {number} "" {{ {names} }} 0')
        for action in actions:
            if children[action] == ENDS:
                paid = game.tree.payoff[node, action, outcome, 0]
                lines.append(f't "" {len(lines)} "" {{ {paid} {-paid} }}')
            else:
                write(children[action], deal, outcome)

    for deal in deals:
        first, second = game.hands.examples.strength[list(deal)]
        write(0, deal, 0 if first > second else 1 if first == second else 2)
    return "\n".join(lines)


def against_openspiel() -> None:
    solve(RULES, 1.0)  # compile
    started = time.process_time()
    ours = solve(RULES, TARGET, threads=1)
    our_seconds = time.process_time() - started
    print(
        f"ours: {our_seconds:.2f} s in all, {ours.iterations} iterations, value {ours.value:+.4f}"
    )

    game = pyspiel.load_efg_game(gambit(TwoPlayerGame(Root(RULES), tables=0)))
    solver, their_seconds, iterations = pyspiel.CFRPlusSolver(game), 0.0, 0
    while not iterations or pyspiel.exploitability(game, solver.average_policy()) > TARGET:
        started = time.process_time()
        for _ in range(10):
            solver.evaluate_and_update_policy()
        their_seconds, iterations = their_seconds + time.process_time() - started, iterations + 10
    value = pyspiel.expected_returns(game.new_initial_state(), solver.average_policy(), -1, True)[0]
    print(
        f"OpenSpiel: {their_seconds:.1f} s iterating, {iterations} iterations, value {value:+.4f}"
    )
    print(f"{their_seconds / our_seconds:,.0f} times")


def sizes() -> None:
    solve(RULES, 1.0)
    for pot_limit in (16, 32, 64):
        rules, started = tp.Rules(players=2, pot_limit=pot_limit), time.perf_counter()
        if pot_limit < 64:
            iterations = solve(rules, TARGET).iterations
        else:  # with a time limit, `solve` would sample
            effort, iterations = Effort(TARGET, None, None, 0, False, None), 30
            solver = ExactSolver(Subgame.of(rules, None, "pretrained", {}), effort)
            for _ in range(iterations):
                solver.work(math.inf)
        seconds = time.perf_counter() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"pot limit {pot_limit}: {iterations} iterations in {seconds:.1f} s,"
            f" {seconds / iterations:.3f} s each, peak {peak:.2f} GiB"
        )


if __name__ == "__main__":
    sizes() if "--sizes" in sys.argv else against_openspiel()
