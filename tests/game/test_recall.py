import copy
import hashlib
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_env.cards import card_name
from teenpatti_env.core.recall import most_turns

from .helpers import Prefers, eager_actions, play_at_random, random_rules, started

DEAL = "Qs Jh Td | Ks Kh 7c | Ah Ad 5c"
SIDESHOW = "look raise look chaal look sideshow accept"
A = tp.Action


def recalled(env, seat):
    return tp.recall_fields(env.observe(f"player_{seat}")["observation"], env.rules)


def marked(rows):
    return [np.flatnonzero(row).tolist() for row in rows]


def test_a_known_hand_is_laid_out_as_the_docs_say():
    env = started([DEAL] * 2, SIDESHOW, players=3, hands=2, observation="recall")
    seen = recalled(env, 1)
    lost, own, next_seat, seat_before = 8, 9, 10, 11
    assert marked(seen["turns"][:4]) == [
        [A.LOOK, A.RAISE, seat_before],
        [A.LOOK, A.CHAAL, own],
        [A.LOOK, A.SIDESHOW, A.ACCEPT, next_seat],
        [],
    ]
    cards = [[card_name(card) for card in row] for row in marked(seen["cards"])]
    assert cards == [["7c", "Kh", "Ks"], ["5c", "Ad", "Ah"], []]
    assert np.array_equal(seen["observation"], env.game.observe(1)[0])
    assert not any(part.any() for name, part in seen.items() if name.startswith("last"))

    env.step(A.PACK)
    after = recalled(env, 1)
    assert marked(after["last_turns"][3:5]) == [[A.PACK, seat_before], []]
    assert np.array_equal(after["last_cards"], seen["cards"])
    assert after["last_net"] == pytest.approx([-5 / 37, 10 / 42, -5 / 37])
    assert after["last_strength"] == pytest.approx([0.89, 0.9, 0], abs=0.01)
    assert not after["turns"].any() and not after["cards"].any()

    deal = "Qs Jh Td | Ah Ad 5c | Ks Kh 7c"
    assert recalled(started([deal], SIDESHOW, players=3, observation="recall"), 1)["turns"][2, lost]


def test_it_recalls_when_a_sideshow_was_asked_for_though_the_usual_observation_does_not():
    rounds = "sideshow refuse chaal chaal", "chaal chaal chaal"
    early, late = (
        started([DEAL], "look chaal " * 3 + " ".join(order), players=3, observation="recall")
        for order in (rounds, rounds[::-1])
    )
    assert np.array_equal(recalled(early, 0)["observation"], recalled(late, 0)["observation"])
    assert not np.array_equal(recalled(early, 0)["turns"], recalled(late, 0)["turns"])


def test_two_information_states_never_share_an_observation():
    rules, rng = tp.Rules(players=4, pot_limit=24), np.random.default_rng(0)
    states = {}
    for _ in range(150):
        env = started([DEAL + " | 8c 4d 2h"], rules=rules, observation="recall")
        while not env.game.over:
            play_at_random(env, rng, 1)
            vector, state = env.observe("player_0")["observation"], env.game.information_state(0)
            assert states.setdefault(vector.tobytes(), state) == state
    assert len(states) == len(set(states.values())) > 500


@pytest.mark.parametrize("autoreset", [True, False])
def test_tables_give_what_each_seats_view_gives_under_any_rules(autoreset):
    rng, met = np.random.default_rng(autoreset), Counter()
    for seed in range(25):
        rules = random_rules(rng)
        tables = tp.Tables(3, rules, seed, autoreset=autoreset, observation="recall")
        turn, games = tables.reset(), tables.follow(1)
        for _ in range(30):
            playing = turn.action_mask.any(axis=1)
            actions = eager_actions(turn.action_mask + ~playing[:, None], rng)
            turn = tables.step(actions, where=playing & (rng.random(3) < 0.9))
            seat = int(rng.integers(rules.players))
            view = games[-1].view(seat)
            assert np.array_equal(tables.observe(seat)[0][1], tp.recall_observation(view))
            met.update(last=bool(view.last_hand), over=games[-1].over, shown=len(view.known) > 1)
            if games[-1].over:
                turn = tables.reset(where=np.arange(3) == 1)
        assert np.array_equal(turn.observation, tables.observe()[0])
        assert turn.observation.min() >= -1 and turn.observation.max() <= 4
    assert min(met["last"], met["shown"]) > 10 and (autoreset or met["over"] > 10)


def test_it_holds_nothing_that_the_seat_cannot_know_and_copies_keep_it():
    tables, rng = tp.Tables(50, hands=3, seed=0, observation="recall"), np.random.default_rng(0)
    turn = tables.reset()
    for _ in range(25):
        turn = tables.step(eager_actions(turn.action_mask, rng))
    for other in (
        tables.redealt(seed=1),
        copy.deepcopy(tables),
        pickle.loads(pickle.dumps(tables)),
    ):
        assert np.array_equal(other.observe()[0], turn.observation)
    tables.take([3, 3]).step(eager_actions(turn.action_mask[[3, 3]], rng))
    assert np.array_equal(tables.take([7, 3]).observe()[0], turn.observation[[7, 3]])


@pytest.mark.parametrize(
    "rules",
    [{}, {"blind_limit": None}, {"blind_limit": 0}, {"chips": 95, "pot_limit": None, "players": 7}],
)
def test_the_longest_hands_fit(rules):
    env, agent = started(**rules, observation="recall"), Prefers("chaal", "look")
    while not env.game.over:
        env.step(agent.probabilities(None, env.last()[0]["action_mask"][None]).argmax())
    turns = recalled(env, 0)["turns"].any(axis=1).sum()
    assert 0.6 * most_turns(env.rules) < turns <= most_turns(env.rules)


@pytest.mark.parametrize("observation", ["recall", "compact"])
def test_every_environment_takes_the_argument_and_opponents_play_as_ever(observation):
    rules, settings = tp.Rules(hands=3), {"observation": observation}
    places = (
        tp.compact_places(rules) if observation == "compact" else np.arange(tp.OBSERVATION_SIZE)
    )
    for make in (gymnasium.make, gymnasium.make_vec):
        env, usual = (make("TeenPatti-v0", rules=rules, **each) for each in (settings, {}))
        results = [(env.reset(seed=0), usual.reset(seed=0))]
        results += [[e.step(A.PACK if make is gymnasium.make else [A.PACK]) for e in (env, usual)]]
        for (seen, *_), (expected, *_) in results:
            assert seen in env.observation_space
            assert np.array_equal(seen[..., : len(places)], expected[..., places])
    env = tp.parallel_env(rules, **settings)
    assert env.reset(seed=0)[0]["player_1"] in env.observation_space("player_1")
    with pytest.raises(ValueError, match="observation must be"):
        tp.env(observation="everything")


def test_the_layout_that_stored_models_were_trained_on_stays():
    env = started(
        [DEAL + " | 2c"] * 2, SIDESHOW + " show look", players=3, hands=2, variant="joker"
    )
    added = tp.recall_observation(env.game.view(1))[tp.OBSERVATION_SIZE :]
    assert hashlib.sha256(added.astype(np.float16).tobytes()).hexdigest()[:16] == "bb23b518a94747fa"
