from itertools import combinations

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.evaluation import evaluate
from teenpatti_agents.policies.network import Network
from teenpatti_agents.solver import best_response, exact_value, solve


def any_network(seed=0):
    """An agent that reads every number of the observation, card planes included."""
    rng = np.random.default_rng(seed)
    sizes = [(tp.OBSERVATION_SIZE, 16), (16, 8)]
    layers = [(rng.normal(0, 0.4, s).astype("f"), np.zeros(s[1], "f")) for s in sizes]
    return Network(np.arange(tp.OBSERVATION_SIZE), layers)


def brute_force(agent, rules, seat):
    """The best response's winnings, with one real table for every deal and no grouping."""
    hands = list(combinations(range(52 - 4 * rules.ranks, 52), 3))
    pairs = [(i, j) for i, a in enumerate(hands) for j, b in enumerate(hands) if not {*a} & {*b}]
    own = np.array(pairs)[:, seat]
    tables = tp.Tables(len(pairs), rules, autoreset=False)
    turn = tables.reset(deals=np.array([hands[i] + hands[j] for i, j in pairs]))

    def winnings(tables, turn, weight, seen):
        """For each deal, times its weight."""
        if turn.terminated[0]:
            return weight * turn.rewards[:, seat]
        mine = turn.seat[0] == seat
        probabilities = None if mine else agent.probabilities(turn.observation, turn.action_mask)
        options = []
        for action in np.flatnonzero(turn.action_mask[0]):
            branch = tables.take(np.arange(len(pairs)))
            after = branch.step(np.full(len(pairs), action))
            looked = seen or (mine and action == tp.Action.LOOK)
            options.append(
                winnings(
                    branch, after, weight if mine else weight * probabilities[:, action], looked
                )
            )
        if not mine:
            return sum(options)
        knows = own if seen else np.zeros_like(own)
        best = np.argmax([np.bincount(knows, option) for option in options], axis=0)
        return np.array(options)[best[knows], np.arange(len(pairs))]

    return winnings(tables, turn, np.full(len(pairs), 1 / len(pairs)), False).sum()


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"ranks": 3, "pot_limit": 6},
        {"ranks": 2, "pot_limit": 10, "tie": "caller_loses", "seen_can_show_blind": True},
        {"ranks": 2, "pot_limit": 9, "boot": 1, "stake_limit": 2, "blind_limit": 1},
        {"ranks": 2, "pot_limit": None, "chips": 45, "variant": "muflis"},
        {"ranks": 2, "pot_limit": 8, "variant": "999", "reward": "win"},
        {"ranks": 3, "pot_limit": 5, "variant": "ak47"},
    ],
    ids=str,
)
def test_fast_best_response_equals_brute_force(changes):
    rules, agent = tp.Rules(players=2, **changes), any_network()
    expected = [brute_force(agent, rules, seat) for seat in (0, 1)]
    assert best_response(agent, rules).winnings == pytest.approx(expected, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("agent", [any_network(), load("odds")], ids=["network", "odds"])
def test_best_response_wins_at_real_tables_what_was_computed(agent):
    rules = tp.Rules(players=2, pot_limit=16)
    response = best_response(agent, rules)
    played = evaluate(response.agent, agent, rules, deals=200_000, seed=1, control_variates="off")
    error = (played.high - played.low) / 2 / 1.96
    assert abs(played.mean - response.exploitability) < 3.3 * error < 0.05  # the 99.9% interval
    assert exact_value(response.agent, agent, rules) == pytest.approx(
        response.exploitability, abs=1e-5
    )


def test_a_player_who_never_packs_leaks_by_chaaling_weak_hands():
    leaks = best_response(load("caller"), tp.Rules(players=2, pot_limit=16), leaks=20).leaks
    assert [leak.cost for leak in leaks] == sorted((leak.cost for leak in leaks), reverse=True)
    should_pack = [leak for leak in leaks if leak.better == tp.Action.PACK]
    assert should_pack
    assert all(leak.plays == tp.Action.CHAAL for leak in should_pack)
    assert all(leak.hands.startswith("high card") for leak in should_pack)


def test_reported_exploitability_is_that_of_the_agent_as_it_plays():
    rules = tp.Rules(players=2, pot_limit=12, ranks=6, variant="999", a23="lowest")
    solution = solve(rules, target=0.002)
    assert solution.exploitability <= 0.002
    found = best_response(solution.agent, rules).exploitability
    assert found == pytest.approx(solution.exploitability, abs=1e-6)


def test_an_agent_that_draws_its_own_actions_is_refused():
    class Drawing:
        rng = np.random.default_rng(0)

        def probabilities(self, observation, action_mask):
            return np.eye(8)[tp.sample_actions(action_mask, self.rng)]

    with pytest.raises(ValueError, match="Drawing answered the same observation in two ways"):
        best_response(Drawing(), tp.Rules(players=2, pot_limit=8, ranks=3))
