import pickle

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import BASELINES, load
from teenpatti_agents.evaluation import evaluate
from teenpatti_env import Action
from teenpatti_env.agent import ask
from teenpatti_env.rules import PRESETS
from teenpatti_env.variants import VARIANTS

ODD_TABLES = [
    *(tp.Rules.preset(name) for name in PRESETS),
    *(tp.Rules(players=7, variant=name) for name in VARIANTS),
    tp.Rules(blind_limit=0, stake_limit=1, pot_limit=5),
    tp.Rules(chips=25, hands=20, pot_limit=None, ranks=4),
]


def positions(rules, steps=60):
    tables, rng = tp.Tables(64, rules, seed=0), np.random.default_rng(0)
    turns = [tables.reset()]
    for _ in range(steps):
        seldom_packing = turns[-1].action_mask * [0.2, 1, 2, 1, 1, 1, 1, 1]
        turns.append(tables.step(tp.sample_actions(seldom_packing, rng)))
    return np.vstack([t.observation for t in turns]), np.vstack([t.action_mask for t in turns])


def choice(name, cards, rules=None, moves=(Action.LOOK,)):
    env = tp.env(rules, players=2)
    env.reset(options={"deals": [f"{cards} | 8d 6h 3h"]})
    for move in moves:
        env.step(move)
    seen = env.last()[0]
    return load(name).probabilities(seen["observation"][None], seen["action_mask"][None]).argmax()


@pytest.mark.parametrize("rules", ODD_TABLES, ids=range(len(ODD_TABLES)))
def test_baselines_give_legal_probabilities_under_any_rules(rules):
    observation, mask = positions(rules)
    for name in BASELINES:
        probabilities = ask(load(name, rules), observation, mask)
        assert not probabilities[mask == 0].any()
        assert np.allclose(probabilities.sum(axis=1), 1)


def test_simple_baselines_do_what_their_names_say():
    observation, mask = positions(tp.Rules())
    plays = {name: load(name).probabilities(observation, mask) for name in BASELINES}
    may = mask.astype(bool).T
    assert np.allclose(plays["random"], mask / mask.sum(axis=1, keepdims=True))
    assert plays["caller"][may[Action.LOOK], Action.LOOK].all()
    assert plays["caller"][may[Action.CHAAL] & ~may[Action.LOOK], Action.CHAAL].all()
    assert plays["raiser"][may[Action.RAISE], Action.RAISE].all()
    assert plays["blind"][may[Action.LOOK] & may[Action.CHAAL], Action.CHAAL].all()


def test_tight_goes_on_with_the_lowest_pair_and_not_with_the_best_high_card():
    assert choice("tight", "2s 2c 3d") == Action.CHAAL
    assert choice("tight", "As Kc Jd") == Action.PACK


@pytest.mark.parametrize("name", ["tight", "textbook", "odds"])
def test_baselines_follow_the_variant(name):
    for variant, good, bad in [("muflis", "5s 3c 2d", "As Ac Ad"), ("999", "9s 9c 8c", "Ks Kc Kd")]:
        assert choice(name, good, tp.Rules(variant=variant)) in (Action.CHAAL, Action.RAISE)
        assert choice(name, bad, tp.Rules(variant=variant)) == Action.PACK


@pytest.mark.parametrize("players", [2, 4, 6])
@pytest.mark.parametrize("name", ["textbook", "odds"])
def test_textbook_and_odds_beat_the_simple_baselines(name, players):
    for simple in ("random", "caller", "raiser", "blind", "tight"):
        result = evaluate(load(name), load(simple), tp.Rules(players=players), deals=2000, seed=0)
        assert result.low > 0, simple


def test_odds_does_not_bet_blind_for_ever_when_it_may():
    rules = tp.Rules(players=2, blind_limit=None)
    assert choice("odds", "2s 2c 3d", rules, [Action.CHAAL] * 8) == Action.LOOK


@pytest.mark.parametrize("name", BASELINES)
def test_a_wrong_batch_is_refused_before_compiled_code_sees_it(name):
    observation, mask = positions(tp.Rules(), steps=0)
    agent = pickle.loads(pickle.dumps(load(name)))
    for wrong in [(observation[0], mask[0]), (observation[:, 1:], mask), (observation, mask[1:])]:
        with pytest.raises(ValueError, match="shape"):
            agent.probabilities(*wrong)
    with pytest.raises(ValueError, match="all zeros"):
        agent.probabilities(observation, 0 * mask)
    converted = agent.probabilities(np.asfortranarray(observation, float), mask.astype(bool))
    assert np.array_equal(converted, agent.probabilities(observation, mask))
