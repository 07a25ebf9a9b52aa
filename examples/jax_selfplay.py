"""Self-play by an actor-critic in JAX, with the game and all learning inside one `jit`."""

# ruff: noqa: E402

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import tyro

import teenpatti_agents
import teenpatti_env as tp
from teenpatti_agents.policies.network import Network
from teenpatti_agents.storage.agents import save_agent
from teenpatti_agents.storage.runs import new_folder
from teenpatti_env.checks import require

require("optax", "jax")
import jax
import jax.numpy as jnp
import optax

from teenpatti_env.adapters.jax import JaxTables, Turn

RULES, TABLES, STEPS = tp.Rules(), 256, 32
WIDTHS = (tp.OBSERVATION_SIZE, 64, 64, len(tp.Action) + 1)  # the last output is the value
REWARD_SCALE, ENTROPY = 0.1, 0.02

Weights = list[tuple[jax.Array, jax.Array]]


def network(weights: Weights, observation: Any, mask: Any) -> tuple[jax.Array, jax.Array]:
    """The actions' log probabilities, and the value."""
    x = observation
    for weight, bias in weights[:-1]:
        x = jax.nn.relu(x @ weight + bias)
    x = x @ weights[-1][0] + weights[-1][1]
    return jax.nn.log_softmax(jnp.where(mask, x[..., :-1], -1e9)), x[..., -1]


def play(tables: JaxTables, weights: Weights, now: Any, key: jax.Array) -> tuple[Any, Any]:
    state, turn = now
    actions = jax.random.categorical(key, network(weights, turn.observation, turn.action_mask)[0])
    state, after = tables.step(state, actions)
    return (state, after), (turn, actions, after.rewards, after.terminated)


def payoffs(seat: jax.Array, rewards: jax.Array, ended: jax.Array) -> tuple[jax.Array, jax.Array]:
    """What each step's own seat went on to win, and whether its episode ended in the rollout."""

    def back(later: jax.Array, step: Any) -> tuple[jax.Array, jax.Array]:
        won = step[0] + jnp.where(step[1][:, None], 0, later)
        return won, won

    by_seat = jax.lax.scan(back, jnp.zeros_like(rewards[0]), (rewards, ended), reverse=True)[1]
    own = jnp.take_along_axis(by_seat, seat[..., None], axis=-1)[..., 0]
    return own, jnp.cumsum(ended[::-1], axis=0)[::-1] > 0


def loss(weights: Weights, turn: Turn, actions: Any, rewards: Any, ended: Any) -> jax.Array:
    won, known = payoffs(turn.seat, rewards, ended)
    logs, value = network(weights, turn.observation, turn.action_mask)
    advantage = REWARD_SCALE * won - value
    chosen = jnp.take_along_axis(logs, actions[..., None], axis=-1)[..., 0]
    entropy = -(jnp.exp(logs) * logs).sum(axis=-1)
    each = advantage**2 / 2 - chosen * jax.lax.stop_gradient(advantage) - ENTROPY * entropy
    return jnp.mean(each * known)


@partial(jax.jit, static_argnames="updates")
def train(key: jax.Array, updates: int) -> Weights:
    tables, optimiser = JaxTables(TABLES, RULES), optax.adam(3e-3)
    dealing, playing, *keys = jax.random.split(key, len(WIDTHS) + 1)
    weights = [
        (jax.random.normal(key, shape) / shape[0] ** 0.5, jnp.zeros(shape[1]))
        for key, shape in zip(keys, pairwise(WIDTHS), strict=True)
    ]

    def update(carried: Any, key: jax.Array) -> tuple[Any, None]:
        weights, moments, now = carried
        step = partial(play, tables, weights)
        now, rollout = jax.lax.scan(step, now, jax.random.split(key, STEPS))
        changes, moments = optimiser.update(jax.grad(loss)(weights, *rollout), moments)
        return (optax.apply_updates(weights, changes), moments, now), None

    start = weights, optimiser.init(weights), tables.reset(dealing)
    (weights, _, _), _ = jax.lax.scan(update, start, jax.random.split(playing, updates))
    return weights


def as_agent(weights: Weights) -> Network:
    """The same layers without the value, played by NumPy."""
    *hidden, (weight, bias) = jax.tree.map(np.asarray, weights)
    return Network(np.arange(tp.OBSERVATION_SIZE), [*hidden, (weight[:, :-1], bias[:-1])])


def main(quick: bool = False, seed: int = 0) -> None:
    """Train, save, then play random opponents. `--quick` trains briefly."""
    agent = as_agent(train(jax.random.key(seed), updates=40 if quick else 400))
    folder = new_folder("jax")
    save_agent(folder, agent, RULES)
    print(f"Saved. Next: teenpatti evaluate {folder}, or teenpatti exploit {folder}")
    deals = 1000 if quick else 10_000
    print(teenpatti_agents.evaluate(agent, "random", RULES, deals=deals, seed=seed))


if __name__ == "__main__":
    tyro.cli(main)
