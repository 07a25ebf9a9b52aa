"""The game in JAX against the engine, and as a `pgx.Env`. Every table compiles for seconds."""

import os
import pickle
import subprocess
import sys
from dataclasses import replace
from functools import cache
from typing import Literal
from xml.etree import ElementTree

import jax
import jax.numpy as jnp
import numpy as np
import pgx
import pytest
from pgx.experimental import act_randomly, auto_reset

import teenpatti_env as tp
from teenpatti_env import Action, variants
from teenpatti_env.adapters.pgx import TeenPatti
from teenpatti_env.compiled import ALL_IN, BETTING
from teenpatti_env.rules import cards_in_deal, deepest_pot, lowest_card
from teenpatti_env.variants import muflis
from teenpatti_env.variants.variant import MAX_STRENGTH, Variant

from ..game.helpers import VARIANTS, eager_actions, random_rules, random_start

KEY = jax.random.key(0)
# Short stacks and a short deck, so that all-ins, ties and odd chips are common.
TIGHT = tp.Rules(boot=3, chips=40, hands=6, pot_limit=24, ranks=3, tie="caller_loses")
env_of = cache(TeenPatti)


def play(env, state, moves):
    for word in moves.split():
        state = env.step(state, Action[word.upper()])
    return state


def assert_same(one, other):
    jax.tree.map(np.testing.assert_array_equal, one, other)


def assert_plays_as_the_engine(rules, rng, count=64, steps=150, observation="full", start=None):
    """Returns the engine's tables. Any seat may observe, and now and then look out of turn."""
    env, rows = TeenPatti(rules, observation=observation), np.arange(count)
    decks = np.tile(np.arange(lowest_card(rules), 52), (count, rules.hands, 1))
    deals = rng.permuted(decks, axis=-1)[..., : cards_in_deal(rules)]
    tables = tp.Tables(count, rules, autoreset=False, observation=observation)
    tables.reset()
    states = []
    for row in rows:
        stacks, dealer = start or random_start(rules, rng)
        tables.start([row], deals=[deals[row]], stacks=stacks, dealer=dealer)
        states.append(env.init_with(deals[row], stacks=stacks, dealer=dealer))
    state = jax.tree.map(lambda *each: np.stack(each), *states)

    @jax.jit
    @jax.vmap
    def move(state, action, seat, looks):
        state = env.step(state, action)
        with pytest.warns(DeprecationWarning, match="player_id"):  # pgx's
            other = env.observe(state, seat)
        return state.rewards, other, env.look(state, jnp.where(looks, seat, -1))

    for _ in range(steps):
        observed, mask = tables.observe()
        over = tables.columns.over > 0
        np.testing.assert_array_equal(state.terminated, over)
        np.testing.assert_array_equal(state.current_player, tables.seat)
        np.testing.assert_array_equal(state.legal_action_mask, mask | over[:, None])
        np.testing.assert_allclose(state.observation, observed, rtol=2e-6, atol=1e-7)
        if over.all():
            break
        actions = eager_actions(mask | over[:, None], rng)
        seats, looks = rng.integers(rules.players, size=count), rng.random(count) < 0.05
        rewards, other, state = move(state, actions, seats, looks)
        np.testing.assert_allclose(rewards, tables.step(actions, ~over).rewards, 1e-6, 1e-7)
        np.testing.assert_allclose(other, tables.observe(seats)[0], rtol=2e-6, atol=1e-7)
        now = tables.columns
        blind = np.isin(now.hand.status, (BETTING, ALL_IN)) & (now.betting.seen == 0)
        for row in rows[looks & blind[rows, seats] & (now.over == 0)]:
            tables.look(row, seats[row])
    assert tables.columns.hands_played.sum() >= count
    return tables


def test_it_plays_as_the_engine_does_with_short_stacks(unoptimised):
    ended = assert_plays_as_the_engine(TIGHT, np.random.default_rng(0), count=256).columns
    assert ended.over.all()
    assert (ended.betting.all_in > 1).any()
    assert (ended.hands_played < TIGHT.hands).any()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(VARIANTS)))
def test_it_plays_as_the_engine_does_under_random_rules(seed, unoptimised):
    rng, variant = np.random.default_rng(seed), VARIANTS[seed]
    unlimited = {"chips": None, "pot_limit": 64} if seed % 3 == 1 else {}
    drawn = (random_rules(rng, [variant], players=2 + seed % 6, **unlimited) for _ in range(99))
    # In the smallest pots nobody would bet twice.
    rules = next(each for each in drawn if each.variant == variant and deepest_pot(each) > 15)
    assert_plays_as_the_engine(rules, rng, observation="compact" if seed == 3 else "full")


@pytest.mark.slow
def test_it_plays_a_users_variant(monkeypatch, unoptimised):
    def strength(hands, a23, turn_up):  # far apart, and few, so that many tie
        return MAX_STRENGTH - ((hands // 4).sum(axis=1) + turn_up) % 5 * (MAX_STRENGTH // 4)

    own = Variant("in_jax", 20, strength, muflis.VARIANT.describe, cards=4, turn_up=True)
    monkeypatch.setitem(variants.VARIANTS, own.name, own)
    rules = tp.Rules(players=3, boot=1, hands=3, variant=own.name, reward="win", stake_limit=3)
    assert_plays_as_the_engine(rules, np.random.default_rng(0))


@pytest.mark.slow
def test_it_plays_the_most_chips_that_it_takes():
    most = (2**31 - 2) // 6
    rules = tp.Rules.preset("match", players=2, boot=1_000_000, chips=most, hands=4)
    assert_plays_as_the_engine(rules, np.random.default_rng(0), start=(None, None))
    with pytest.raises(ValueError, match="chips is too large"):
        TeenPatti(replace(rules, chips=most + 1))


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"boot": 1_000_000, "pot_limit": 1024}, "pot_limit"),
        ({"boot": 1_000_000, "pot_limit": 4096, "chips": 2_000_000}, "pot_limit"),
        ({"hands": 1_000_000}, "hands times pot_limit"),
        ({"boot": 100_000, "chips": 2**30}, "chips"),
        ({"boot": 100_000, "chips": 10**6, "stacks": [2**32, 10**6, 0, 0]}, "the sum of stacks"),
        ({"boot": 10**5, "chips": 10**6, "stacks": tp.RandomStacks(10**6, 2**30)}, "the sum of .*"),
    ],
)
def test_rules_that_32_bits_cannot_hold_are_refused_by_name(settings, name):
    with pytest.raises(ValueError, match=f"^{name} is too large for JAX's 32 bits, with boot="):
        TeenPatti(**settings)


@pytest.mark.slow
def test_the_known_hand():
    env = env_of(tp.Rules(boot=2))
    state = env.init_with(deals=["Qs Jh Td | Ks Kh 7c | Ah Ad 5c | 8c 4d 2h"])
    moves = "chaal look chaal chaal look pack chaal chaal look chaal look chaal sideshow accept"
    state = play(env, state, moves)
    picture = ElementTree.fromstring(state.to_svg())
    assert [line.text for line in picture][1:4] == [
        "Hand 1, pot 34, stake 2",
        "  seat 0  Qs Jh Td  seen    paid 10",
        "  seat 1  Ks Kh 7c  out     paid 14",
    ]
    state = play(env, state, "show")
    assert state.terminated
    assert state.rewards.tolist() == [14, -7, -6, -1]

    again = play(env, state, "raise")
    assert_same(again, state.replace(rewards=np.zeros(4)))


@pytest.mark.slow
@pytest.mark.parametrize("action", [Action.ACCEPT, Action.LOOK, -1, -6, 8, 34, 2**31 - 1])
def test_an_illegal_action_costs_more_than_any_pack(action):
    env = env_of(tp.Rules(boot=2))
    state = play(env, env.init(KEY), "raise raise raise raise look")
    forfeited = env.step(state, action)
    assert forfeited.terminated
    assert forfeited.legal_action_mask.all()
    np.testing.assert_allclose(forfeited.rewards, [-129, 43, 43, 43], 1e-6)


@pytest.mark.slow
def test_keys_decide_later_hands_and_one_step_can_end_many(unoptimised):
    env = TeenPatti(players=2, chips=20, hands=1000, ranks=2, variant="ak47")  # all hands tie
    state = env.step(env.init_with(stacks=[20, 11]), Action.CHAAL, KEY)
    assert not state.terminated
    state = env.step(env.init_with(stacks=[20, 11]), Action.PACK, KEY)

    env = TeenPatti(players=2, hands=9)
    first = env.init(KEY)
    keys = KEY, KEY, jax.random.key(1)
    second, same, other = (env.step(first, Action.PACK, key) for key in keys)
    third = env.step(second, Action.PACK, KEY)
    assert_same(second, same)
    hands = {state.to_svg().partition("seat 0")[2][:10] for state in (first, second, other, third)}
    assert len(hands) == 4


def test_mistakes_are_named():
    env = TeenPatti(players=2)
    state, keys = jax.eval_shape(env.init, KEY), jax.random.split(KEY, 2)
    for call, cause in [
        (lambda: env.init(keys), "one key, not a batch"),
        (lambda: env.init(jax.random.key_data(keys)), "one key, not a batch"),
        (lambda: env.step(state, 2.0), "whole number a table, not float32"),
        (lambda: env.step(state, np.array([2, 2])), "one whole number a table"),
        (lambda: env.step(jax.eval_shape(jax.vmap(env.init), keys), 2), "batch with jax.vmap"),
        (lambda: TeenPatti(players=3).step(state, 2), "other rules"),
        (lambda: env.init_with(["As Ks Qs | As 7d 4s"]), "As is dealt twice"),
        (lambda: env.init_with(stacks=[50, 50]), "stacks need rules with chips"),
        (lambda: TeenPatti(observation="recall"), "observation must be"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.slow
@pytest.mark.parametrize("rules", [tp.Rules(boot=2), tp.Rules(players=2, chips=25, hands=3)])
def test_it_passes_the_api_test(rules, monkeypatch, unoptimised):
    # It knows only pgx's own ids. And its sampler, in 2.6.0, fails on one table of any game.
    def sample(key, mask):
        return jax.random.categorical(key, jnp.log(mask))

    monkeypatch.setitem(pgx.api_test.__globals__, "EnvId", Literal["teen_patti"])
    monkeypatch.setitem(pgx.api_test.__globals__, "act_randomly", sample)
    env = env_of(rules)
    pgx.api_test(env, 3, use_key=rules.hands > 1)
    assert (env.num_players, env.num_actions) == (rules.players, 8)
    assert env.observation_shape == (tp.OBSERVATION_SIZE,)
    assert pickle.loads(pickle.dumps(env)).rules == rules


@pytest.mark.slow
@pytest.mark.parametrize("x64", [False, True])
def test_auto_reset_starts_episodes_as_the_engine_does(x64, unoptimised):
    start = {"stacks": [25, 0, 70], "dealer": 0}
    rules = tp.Rules(players=3, chips=50, hands=2, reward="win" if x64 else "chips")
    env = TeenPatti(rules, **start)
    step = jax.vmap(auto_reset(env.step, env.init))

    def move(state, key):
        keys = jax.random.split(key, 33)
        state = step(state, act_randomly(keys[0], state.legal_action_mask), keys[1:])
        return state, state

    with jax.enable_x64(x64):
        first = jax.vmap(env.init)(jax.random.split(KEY, 32))
        states = jax.device_get(jax.lax.scan(move, first, jax.random.split(KEY, 30))[1])
    assert {leaf.itemsize for leaf in jax.tree.leaves(states)} == {1, 4}
    begun, expected = states.observation[states.terminated], tp.Tables(1, rules).reset(**start)
    assert len(begun) > 100
    np.testing.assert_allclose(begun, expected.observation.repeat(len(begun), 0), 1e-6)
    np.testing.assert_allclose(states.rewards.sum(axis=-1), 0, atol=1e-6)
    assert np.abs(states.rewards[states.terminated]).max() > 0.5


@pytest.mark.slow
def test_it_is_sharded_over_devices_without_a_callback():
    """In a process of its own, since the number of devices is fixed at JAX's start."""
    two = os.environ | {"XLA_FLAGS": "--xla_force_host_platform_device_count=2"}
    subprocess.run([sys.executable, "-m", "tests.frameworks.sharded"], check=True, env=two)
