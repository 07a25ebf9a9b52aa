"""`reuse`, `out`, `observation` and `threads` change where results go, never what they are."""

import copy
import multiprocessing
import pickle
import threading
import zlib

import numpy as np
import pytest

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_env.core import stepper

from .helpers import PRESETS, assert_same_turn, eager_actions, random_rules

MANY = 2100  # enough for three threads, and not a multiple of them


def beside_plain(tables, steps=30, **call):
    """Yields each turn of `tables` and of plain ones, whole steps and partial ones alike."""
    plain = tp.Tables(len(tables), tables.rules, seed=1, autoreset=tables.autoreset)
    rng = np.random.default_rng(0)
    expected = plain.reset()
    yield tables.reset(seed=1, **call), expected
    for step in range(steps):
        actions, where = eager_actions(expected.action_mask, rng), expected.action_mask.any(axis=1)
        if step % 3:
            where &= rng.random(len(tables)) < 0.7
        where = None if where.all() else where
        expected = plain.step(actions, where)
        yield tables.step(actions, where, **call), expected


def spoil(turn):
    for array in turn:
        array.view(np.uint8).fill(1)


@pytest.mark.parametrize("autoreset", [True, False])
@pytest.mark.parametrize("preset", ["standard", "match"])
def test_reused_arrays_are_the_same_every_time_and_wholly_rewritten(preset, autoreset):
    first = None
    for turn, expected in beside_plain(tp.Tables(50, preset, reuse=True, autoreset=autoreset)):
        first = first or turn
        assert all(one is other for one, other in zip(turn, first, strict=True))
        assert_same_turn(turn, expected)
        spoil(turn)


def test_only_reset_and_step_of_the_same_tables_write_in_reused_arrays():
    tables = tp.Tables(8, seed=0, reuse=True)
    turn = tables.reset()
    kept = copy.deepcopy(turn)
    copies = [tables.take(range(8)), copy.copy(tables), pickle.loads(pickle.dumps(tables))]
    for other in copies:
        assert other.step([2] * 8) is other.step([2] * 8)
    tables.observe(1), tables.play([0], [0]), tables.observe_at(range(8), 2)
    assert_same_turn(turn, kept)


def test_a_step_writes_into_rows_of_the_callers_arrays_and_nowhere_else():
    like = tp.Tables(20, observation="compact").reset()
    rollout = tp.Turn(*(np.ones((3, *array.shape), array.dtype) for array in like))
    out, places = tp.Turn(*(array[1] for array in rollout)), tp.compact_places()
    for turn, expected in beside_plain(tp.Tables(20, observation="compact"), out=out):
        assert all(one is other for one, other in zip(turn, out, strict=True))
        assert_same_turn(turn, expected._replace(observation=expected.observation[:, places]))
    assert all((array[[0, 2]] == 1).all() for array in rollout)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"observation": np.zeros((4, 100), np.float32)}, r"observation must be .* \(4, 267\)"),
        ({"rewards": np.zeros((4, 4))}, "rewards must be float32"),
        ({"seat": [0] * 4}, "seat must be a NumPy array"),
        ({"seat": np.zeros(8, np.int64)[::2]}, "seat must be C-contiguous"),
        ({"seat": np.frombuffer(bytes(32), np.int64)}, "seat must be .* writable"),
        (dict.fromkeys(["hand_ended", "terminated"], np.zeros(4, bool)), "share memory"),
        (None, "out must be a Turn"),
    ],
)
def test_arrays_that_do_not_fit_are_refused_before_any_table_moves(changes, message):
    tables = tp.Tables(4, seed=0)
    turn, before = tables.reset(), tables.records.tobytes()
    out = turn._replace(**changes) if changes else turn.observation
    with pytest.raises(ValueError, match=message):
        tables.step([2] * 4, out=out)
    with pytest.raises(ValueError, match=message):
        tables.reset(out=out)
    assert tables.records.tobytes() == before


@pytest.mark.parametrize("seed", range(40))
def test_compact_is_the_full_observation_less_what_never_varies_in_play(seed):
    rules = random_rules(np.random.default_rng(seed))
    tables, places, left_out = (
        tp.Tables(64, rules, observation="compact"),
        tp.compact_places(rules),
        [],
    )
    assert tables.observation_size == len(places) < tp.OBSERVATION_SIZE
    for turn, expected in beside_plain(tables):
        assert_same_turn(turn, expected._replace(observation=expected.observation[:, places]))
        left_out.append(np.delete(expected.observation, places, axis=1))
    assert not np.ptp(np.concatenate(left_out), axis=0).any()
    full = tables.state()[:, : tp.OBSERVATION_SIZE]
    np.testing.assert_array_equal(tables.observe(0)[0], full[:, places])
    np.testing.assert_array_equal(tables.take([5]).observe_at([0], 0)[1], full[5:6, places])


def test_the_compact_places_belong_to_the_observations_version():
    places = [tp.compact_places(preset) for preset in PRESETS]
    assert [len(each) for each in places] == [172, 77, 188, 183, 185]
    assert (tp.OBSERVATION_VERSION, zlib.crc32(np.concatenate(places).astype("<i8"))) == (
        1,
        194053438,
    )


@pytest.mark.parametrize("name", ["pretrained", "nash", "textbook", "odds", "random"])
def test_an_agent_refuses_the_compact_observation(name):
    turn = tp.Tables(tp.OBSERVATION_SIZE, "heads_up", observation="compact").reset()
    with pytest.raises(ValueError, match="only the full observation"):
        ta.load(name, tp.Rules.preset("heads_up")).probabilities(*turn[1:3])
    with pytest.raises(ValueError, match="has 267 numbers, not 77"):
        tp.fields(turn.observation)


def test_a_collector_gives_the_same_transitions_from_reused_compact_tables():
    plain, rng = tp.Collector(tp.Tables(32, seed=0)), np.random.default_rng(0)
    fast = tp.Collector(tp.Tables(32, seed=0, reuse=True, observation="compact"))
    places, both = tp.compact_places(), []
    for _ in range(40):
        actions = eager_actions(plain.turn.action_mask, rng)
        both.append((fast.step(actions), plain.step(actions)))
    for batch, expected in both:
        for name, mine, theirs in zip(batch._fields, batch, expected, strict=True):
            np.testing.assert_array_equal(mine, theirs[:, places] if "obs" in name else theirs)


@pytest.mark.parametrize("observation", ["full", "compact"])
@pytest.mark.parametrize("threads", [2, 3])
def test_results_do_not_depend_on_threads(threads, observation, monkeypatch):
    used, step_many = set(), stepper.step_many
    monkeypatch.setattr(
        stepper, "step_many", lambda *a: (used.add(threading.get_ident()), step_many(*a))[1]
    )
    places = tp.compact_places("match") if observation == "compact" else slice(None)
    tables = tp.Tables(MANY, "match", threads=threads, observation=observation)
    for turn, expected in beside_plain(tables):
        assert_same_turn(turn, expected._replace(observation=expected.observation[:, places]))
    assert len(used) > 1


def test_an_illegal_action_moves_no_table_on_any_thread():
    tables = tp.Tables(MANY, seed=0, threads=2, reuse=True)
    turn = tables.reset()
    before, kept, actions = tables.records.tobytes(), copy.deepcopy(turn), np.full(MANY, 2)
    actions[[1500, 2000]] = tp.Action.ACCEPT, -1
    with pytest.raises(tp.IllegalAction, match="table 1500: ACCEPT"):
        tables.step(actions)
    assert tables.records.tobytes() == before
    assert_same_turn(turn, kept)


@pytest.mark.filterwarnings("ignore:.*fork.*")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
def test_a_forked_child_goes_on_with_threads_of_its_own():
    tables, context = tp.Tables(MANY, seed=0, threads=2), multiprocessing.get_context("fork")
    tables.reset()
    results = context.SimpleQueue()

    def checksum():
        return [zlib.crc32(tables.step([2] * MANY).observation) for _ in range(3)]

    child = context.Process(target=lambda: results.put(checksum()), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
    assert results.get() == checksum()


@pytest.mark.parametrize(
    "setting", [{"threads": 0}, {"threads": 1.5}, {"threads": 10**6}, {"observation": "small"}]
)
def test_a_wrong_setting_is_named(setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} must be"):
        tp.Tables(4, **setting)


def test_a_large_observations_memory_is_used_again_only_when_nothing_refers_to_it():
    tables, chaals = tp.Tables(10_000, seed=0), np.full(10_000, 2)
    holders = [lambda array: array[7, 100:], lambda array: memoryview(array[7]), tp.fields]
    tables.reset()
    held = [hold(tables.step(chaals).observation) for hold in holders]
    arrays = held[0], np.asarray(held[1]), held[2].pot
    kept = copy.deepcopy(arrays)
    addresses = {tables.step(chaals).observation.ctypes.data for _ in range(4)}
    np.testing.assert_equal(arrays, kept)
    assert len(addresses) == 1
