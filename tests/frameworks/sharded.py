"""Play on two devices, by `jit` or `shard_map`, must equal play on one."""

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from teenpatti_env import Action
from teenpatti_env.adapters.jax import JaxTables
from teenpatti_env.adapters.pgx import TeenPatti

jax.config.update("jax_disable_most_optimizations", True)

env = TeenPatti(players=2, chips=25, hands=3)
mesh, by_table = Mesh(np.array(jax.devices("cpu")), "tables"), PartitionSpec("tables")
assert mesh.size == 2
sharding = NamedSharding(mesh, by_table)


@jax.vmap
def play(key):
    def move(state, _):
        state = env.step(state, Action.CHAAL, key)
        return state, state.rewards

    return jax.lax.scan(move, env.init(key), length=6)[1]


keys = jax.random.split(jax.random.PRNGKey(0), 16)
alone = jax.jit(play)(keys)
assert len(np.unique(alone, axis=0)) > 1
mapped = jax.shard_map(play, mesh=mesh, in_specs=by_table, out_specs=by_table)
for function in play, mapped:
    shared = jax.jit(function)(jax.device_put(keys, sharding))
    assert shared.sharding.is_equivalent_to(sharding, 3)
    np.testing.assert_array_equal(shared, alone)

tables = JaxTables(16, players=2)
state, shows = tables.reset(keys[0])[0], np.full(16, Action.SHOW)
arguments = jax.device_put((state, shows), sharding)
step = jax.jit(tables.step).lower(*arguments).compile()
assert not any(word in step.as_text() for word in ("callback", "all-gather", "all-reduce"))
_, turn = step(*arguments)
assert turn.observation.sharding.is_equivalent_to(sharding, 2)
np.testing.assert_array_equal(turn.rewards, tables.step(state, shows)[1].rewards)
