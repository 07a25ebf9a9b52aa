"""What one run counts, and which policy each of its points stands for."""

import copy
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numba
import numpy as np
import pytest
from numba.extending import overload

import teenpatti_agents as ta
import teenpatti_env as tp
from teenpatti_agents.algorithms.harness import measuring
from teenpatti_agents.algorithms.harness.counting import counting
from teenpatti_agents.exact.tabular_game import TabularGame
from teenpatti_agents.solver import exploitability

from .methods import RULES, Packs, by_the_cards, modelled, pack, spin, steady


def one_run(method, rules=RULES, **options):
    return ta.benchmark(method, rules, **{"steps": 1000, "seeds": 1, "points": 3} | options).runs[0]


def figures(run):
    return [point.exploitability for point in run.points]


def of_packs(*learnt):
    return pytest.approx([exploitability(Packs(each), RULES) for each in learnt], abs=1e-7)


COPIES = {
    "itself": lambda tables: tables,
    "take": lambda tables: tables.take(np.arange(4)),
    "redealt": lambda tables: tables.redealt(seed=0),
    "with_cards": lambda tables: tables.with_cards(["As Ks Qs | Ah Kh Jd"] * 4),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda tables: pickle.loads(pickle.dumps(tables)),
}


@pytest.mark.parametrize("copied", COPIES.values(), ids=COPIES)
def test_every_move_counts_once_on_the_tables_and_their_copies(copied):
    moves = []
    with counting(RULES, 0, moves.append) as make_tables:
        tables = make_tables(4)
        tables.reset()
        tables = copied(tables)
        pack(tables)
        tables.step(np.zeros(4, int), where=np.array([True, False, True, False]))
        tables.play([1, 2, 3], [0, 0, 0])
        tp.Collector(tables).step(np.zeros(4, int))
        with pytest.raises(tp.IllegalAction):
            tables.step(np.full(4, tp.Action.ACCEPT))
        tables.observe(), tables.reset(), tables.restart()
    assert [each for each in moves if each] == [4, 2, 3, 4]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_moves_that_could_not_be_counted_are_refused():
    with counting(RULES, 0, lambda moves: None) as make_tables:
        tables = make_tables(4)
        tables.reset()
        if not (child := os.fork()):
            try:
                pack(tables)
            except ValueError:
                os._exit(7)
            os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    with pytest.raises(ValueError, match="only during their run"):
        pack(tables)


def test_the_seed_decides_the_cards_and_each_call_deals_others():
    def keys(seed):
        with counting(RULES, seed, print) as make_tables:
            return [int(make_tables(1).columns.key[0]) for _ in range(2)]

    assert keys(0) == keys(0)
    assert len({*keys(0), *keys(1)}) == 4
    assert figures(one_run(by_the_cards)) == figures(one_run(by_the_cards))


def test_the_points_are_logarithmically_spaced_and_end_at_the_budget():
    run = one_run(partial(steady, batch=5000), steps=100_000, points=7)
    assert [point.steps for point in run.points] == [1000, 2200, 4600, 10**4, 22_000, 46_000, 10**5]
    assert all(point.exact for point in run.points)


@pytest.mark.parametrize(
    ("options", "learnt"),
    [
        ({}, [10, 100, 1000]),
        ({"batch": 30}, [0, 90, 990]),  # uniform play stands in for the first
        ({"batch": 600}, [0, 0, 600]),
        ({"every": 70}, [0, 0, 1000]),
    ],
)
def test_a_point_has_the_policy_of_its_steps_and_no_later_one(options, learnt):
    assert figures(one_run(partial(steady, **options))) == of_packs(*learnt)


def test_a_policy_that_is_yielded_once_and_learns_on_is_followed():
    def once(make_tables, seed):
        policies = steady(make_tables, seed)
        yield next(policies)
        for _ in policies:
            pass

    assert figures(one_run(once)) == of_packs(10, 100, 1000)


def test_a_method_that_stops_early_keeps_its_figure_which_is_measured_once(monkeypatch):
    def brief(make_tables, seed):
        yield Packs(next(steady(make_tables, seed)).learnt)

    tables, games, table_of, exact_game = [], [], TabularGame.table_of, measuring.exact_game
    expected = of_packs(10, 10, 10)
    monkeypatch.setattr(TabularGame, "table_of", lambda *a: tables.append(1) or table_of(*a))
    monkeypatch.setattr(
        measuring, "exact_game", lambda *a, **k: games.append(1) or exact_game(*a, **k)
    )
    run = one_run(brief)
    assert figures(run) == expected
    assert "stopped after 10 steps" in run.notes[0]
    assert len(tables) == 1
    one_run(steady)
    assert (len(tables), len(games)) == (4, 2)


def test_a_method_that_catches_everything_or_steps_in_threads_is_stopped_all_the_same():
    def stubborn(make_tables, seed):
        tables, policy = [make_tables(5), make_tables(5)], Packs()
        for each in tables:
            each.reset()
        with ThreadPoolExecutor(2) as threads:
            while True:
                moves = [threads.submit(pack, each) for each in tables]
                policy.learnt += 5 * [move.exception() for move in moves].count(None)
                yield policy

    assert figures(one_run(stubborn)) == of_packs(10, 100, 1000)


def test_cpu_time_has_the_methods_threads_but_not_measuring_or_other_runs():
    class Slow(Packs):
        def probabilities(self, *decisions):
            spin(0.5 * (self.learnt == 10 and 10 not in asked))
            asked.add(self.learnt)
            return super().probabilities(*decisions)

    def works(make_tables, seed):
        (helper := threading.Thread(target=spin, args=[0.5])).start()
        helper.join()
        for policy in steady(make_tables, seed, batch=10):
            yield Slow(policy.learnt)

    asked = set()
    with ThreadPoolExecutor(2) as threads:
        results = ta.benchmark(works, RULES, steps=1000, seeds=2, points=2, executor=threads)
    assert all(0.5 <= run.points[-1].cpu_seconds < 0.95 for run in results.runs)


def test_cpu_time_leaves_out_what_numba_takes_to_compile():
    def nothing():
        pass

    @overload(nothing)
    def slow_to_compile():
        spin(0.3)
        return lambda: None

    def compiles(make_tables, seed):
        numba.njit(lambda: nothing())()
        spin(0.2)
        yield from steady(make_tables, seed)

    assert 0.2 <= one_run(compiles).points[-1].cpu_seconds < 0.45


def test_a_method_that_uses_the_model_is_measured_by_time_and_tested_against_none():
    results = ta.benchmark([modelled, steady], RULES, steps=100, seeds=2, points=3, seconds=0.1)
    run = results.runs[0]
    assert [point.steps for point in run.points] == [None] * 3
    assert all(p.cpu_seconds >= due for p, due in zip(run.points, [0.001, 0.01, 0.1], strict=True))
    assert figures(run) == of_packs(7, 7, 7)
    assert results.differences == []


@pytest.mark.parametrize("observation", ["compact", "recall"])
def test_a_policy_is_given_its_kind_of_observation(observation):
    size = tp.Tables(1, RULES, observation=observation).observation_size

    class Reads(Packs):
        def probabilities(self, given, action_mask):
            assert given.shape[1] == size
            return super().probabilities(given, action_mask)

    def method(make_tables, seed):
        yield type("Policy", (Reads,), {"observation": observation})(50)

    assert figures(one_run(method, points=1)) == of_packs(50)


@pytest.mark.slow
def test_a_game_with_no_exact_figure_gets_a_lower_bound_that_leaves_the_method_alone():
    torch = pytest.importorskip("torch")
    draws = []

    def method(make_tables, seed):
        torch.manual_seed(seed)
        for policy in steady(make_tables, seed):
            with torch.inference_mode():
                draws.append(torch.rand(1).item())
                yield policy

    run = one_run(method, tp.Rules(players=2, pot_limit=6, hands=2), steps=2000, points=2)
    assert not any(point.exact for point in run.points)
    assert run.points[-1].exploitability > 0.3
    torch.manual_seed(0)
    assert draws == [torch.rand(1).item() for _ in draws]


def returns(make_tables, seed):
    return Packs()


def raises(make_tables, seed):
    yield 1 / 0


def silent(make_tables, seed):
    yield from steady(make_tables, seed, every=1000)


def idle(make_tables, seed):
    while True:
        yield Packs()


def yields_nothing_useful(make_tables, seed):
    for _ in steady(make_tables, seed):
        yield


def diverges(make_tables, seed):
    for _ in steady(make_tables, seed):
        yield Packs(np.nan)


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (returns, "must be a generator function"),
        (raises, r"raised ZeroDivisionError.*test_runs.py, line"),
        (silent, "yielded no policy in 1,000 steps"),
        (idle, "without a step"),
        (yields_nothing_useful, "None is not an agent"),
        (diverges, "NaN"),
    ],
)
def test_a_faulty_method_is_named_with_its_fault(method, cause):
    with pytest.raises(ValueError, match=f"algorithm {method.__name__}, seed 0: .*{cause}"):
        one_run(method)
