import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.stats import chisquare

import teenpatti_env as tp
from examples import jax_selfplay
from teenpatti_env.adapters.jax import JaxTables, dealing

pytestmark = pytest.mark.usefixtures("unoptimised")


def rollout(tables, key, steps=60):
    def step(now, key):
        state, turn = now
        actions = jax.random.categorical(key, jnp.log(turn.action_mask))
        state, after = tables.step(state, actions)
        return (state, after), ((turn, actions, after), now[0])

    return jax.lax.scan(step, tables.reset(key), jax.random.split(key, steps))[1]


def test_it_plays_as_tables_do_from_one_episode_to_the_next():
    rules, count = tp.Rules(players=3, chips=60), 32
    start = {"stacks": [[15, 90, 40], [70, 0, 25]] * 16, "dealer": [1, 0] * 16}
    tables = JaxTables(count, rules, observation="compact", **start)
    own = tp.Tables(count, rules, observation="compact")
    state, turn = tables.reset(jax.random.key(0))
    expected, rng = own.reset(**start), np.random.default_rng(0)
    assert tables.observation_size == own.observation_size
    deals, ended = set(), np.ones(count, bool)
    for _ in range(40):
        for got, wanted in zip(turn, expected, strict=True):
            np.testing.assert_allclose(got, wanted, 2e-6)
            assert got.dtype == (np.int32 if wanted is expected.seat else wanted.dtype)
        rows = np.flatnonzero(ended)
        cards = dealing.from_bits(state.held).reshape(count, -1)[rows]
        new = set(map(tuple, cards))
        assert not deals & new
        deals |= new
        own.restart(rows, deals=cards)
        actions = tp.sample_actions(expected.action_mask, rng)
        (state, turn), expected = tables.step(state, actions), own.step(actions)
        ended = expected.terminated
    assert len(deals) > 200


def test_under_vmap_each_key_draws_its_own_stacks():
    tables = JaxTables(2000, players=2, chips=100, stacks=tp.RandomStacks(20, 2000))
    _, turn = jax.vmap(tables.reset)(jax.random.split(jax.random.key(0)))
    stacks = np.rint(10 * (2 ** (8 * tp.fields(turn.observation).seats.chips[..., :2]) - 1)) + 10
    assert 20 == stacks.min() < 1950 < stacks.max() <= 2000
    assert chisquare(np.histogram(stacks, [20, 200, 2001])[0]).pvalue > 0.001
    assert np.abs(np.corrcoef(stacks.transpose(0, 2, 1).reshape(4, -1)) - np.eye(4)).max() < 0.08


@pytest.mark.parametrize("differing", ["keys", "hands"])
def test_the_shuffle_is_uniform_and_independent(differing):
    rules, count = tp.Rules(players=2, ranks=2, variant="joker"), 200_000
    if differing == "keys":  # the likest that they can be
        seeds = jax.vmap(dealing.seed_of)(jax.vmap(jax.random.key)(np.arange(count)))
    else:
        first = dealing.seed_of(jax.random.key(0))
        seeds = jax.lax.scan(lambda seed, _: (dealing.next_seed(seed), seed), first, length=count)[
            1
        ]
    deals = np.array(dealing.shuffled(rules, seeds)).T - 44
    assert (np.diff(np.sort(deals)) > 0).all()
    orders = np.unique(deals @ 8 ** np.arange(7), return_counts=True)[1]
    assert chisquare(np.pad(orders, (0, 40_320 - len(orders)))).pvalue > 0.001
    for place in range(7):
        assert chisquare(np.bincount(8 * deals[:-1, place] + deals[1:, 0])).pvalue > 0.001


def test_a_state_can_be_stepped_again_and_its_rows_moved():
    tables, looks = JaxTables(4, players=2), jnp.full(4, tp.Action.LOOK)
    state, _ = tables.reset(jax.random.PRNGKey(0))
    moved = jax.tree.map(lambda rows: rows[::-1], state)
    first, backwards, again = (tables.step(each, looks)[1] for each in (state, moved, state))
    assert len(np.unique(first.observation, axis=0)) == 4
    np.testing.assert_array_equal(first.observation, again.observation)
    np.testing.assert_array_equal(first.observation, backwards.observation[::-1])

    _, turn = tables.step(state, jnp.array([2, 6, 2, -1]))  # two are illegal
    assert turn.terminated.tolist() == turn.hand_ended.tolist() == [False, True] * 2
    assert turn.rewards.tolist() == [[0, 0], [-129, 129]] * 2


def test_a_wrong_key_action_or_state_is_named():
    tables, chaals, key = JaxTables(2), jnp.full(2, tp.Action.CHAAL), jax.random.key(0)
    state, fewer, other = (
        jax.eval_shape(each.reset, key)[0]
        for each in (tables, JaxTables(1), JaxTables(2, variant="muflis"))
    )
    for call, cause in [
        (lambda: tables.reset(jax.random.split(key)), "one key, not a batch"),
        (lambda: tables.reset(jax.random.split(jax.random.PRNGKey(0))), "one key, not a batch"),
        (lambda: tables.step(state, chaals * 1.0), "2 whole numbers, not float32"),
        (lambda: tables.step(fewer, chaals), "state must be"),
        (lambda: tables.step(other, chaals), "other rules"),
        (lambda: JaxTables(2, observation="recall"), "observation must be"),
        (lambda: JaxTables(2, boot=10**6, pot_limit=1024), "pot_limit is too large"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


def test_the_example_learns_from_each_seats_own_payoff():
    tables = JaxTables(1, players=3)
    (before, actions, after), states = rollout(tables, jax.random.key(5))
    won, known = jax_selfplay.payoffs(before.seat, after.rewards, after.terminated)
    own, paid, seats = tp.Tables(1, tables.rules, autoreset=False), [], []
    for action, cards in zip(np.asarray(actions), dealing.from_bits(states.held), strict=True):
        if not seats:
            own.reset(deals=cards.reshape(1, -1))
        seats.append(own.seat[0])
        if own.step(action).terminated:
            paid += [own.last_hand(0, seat).net[seat] / own.rules.boot for seat in seats]
            seats = []
    assert len(paid) == known.sum() > 30
    np.testing.assert_allclose(won[known], paid, atol=1e-4)
