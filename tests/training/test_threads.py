"""Self-play by ranges on several threads, and the compiled networks that make that pay."""

import gc
import multiprocessing
import threading
import weakref
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.baselines import BASELINES
from teenpatti_agents.learners.attacker import learn_to_attack
from teenpatti_agents.learners.distributed import Distributed
from teenpatti_agents.learners.inputs import Inputs, on_host, sample_play
from teenpatti_agents.learners.league import League
from teenpatti_agents.learners.models import layers, weights_of
from teenpatti_agents.learners.ranges.backpropagation import Compiled, OnDevice
from teenpatti_agents.learners.ranges.dealer import Dealer
from teenpatti_agents.learners.ranges.learner import RangeLearner
from teenpatti_agents.learners.threads import run_jobs, use_threads
from teenpatti_agents.ranges.traversal import Traversal
from teenpatti_agents.training import Settings, train

from .helpers import quick, same_state
from .trees import in_trees

SMALL = tp.Rules(players=3, pot_limit=16)


@pytest.fixture
def used(monkeypatch):
    """The threads that play parts. Given several, the first thread waits for another."""
    threads, joined, play_part = set(), threading.Event(), Traversal.play_part

    def noted(traversal, forest, part, read):
        threads.add(threading.get_ident())
        if len(threads) > 1:
            joined.set()
        assert part.stop == len(forest.first) or joined.wait(20)
        return play_part(traversal, forest, part, read)

    def start():
        monkeypatch.setattr(Traversal, "play_part", noted)
        return threads

    return start


@pytest.mark.parametrize(
    "more",
    [{}, {"tree_budget": 50, "table_sizes": (2, 3)}, {"hidden": (128, 128)}],
    ids=["usual", "budget", "wide"],
)
def test_a_run_does_not_depend_on_its_threads_even_if_resuming_changes_them(more, used, tmp_path):
    def run(name, threads, steps):
        settings = quick(hands_per_update=4096, threads=threads, steps=steps, **more)
        return train(SMALL, settings, tmp_path / name, resume=True)

    one, threads = run("one", 1, 60_000), used()
    run("many", 2, 25_000)
    assert same_state(run("many", 5, 60_000), one)
    assert len(threads) > 1


def test_nor_does_an_attacker_which_by_default_has_as_many_as_the_environment_says(
    used, monkeypatch
):
    def weights(threads):
        target = load("pretrained", SMALL)
        updates = learn_to_attack(target, SMALL, Settings(threads=threads), target)
        for _ in range(8):
            attacker = next(updates)[0]()
        updates.close()
        return attacker.tensors()

    one, threads = weights(1), used()
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    np.testing.assert_equal(weights(None), one)
    assert len(threads) > 1


def learner(opponents=(), threads=3):
    settings = Settings(hidden=(8,), hands_per_update=4096).for_rules(SMALL)
    return RangeLearner(SMALL, settings, Distributed(), League(opponents, 0.4), threads)


def test_an_opponent_in_python_is_asked_only_by_the_callers_thread(used):
    class Noting:
        def probabilities(self, *decisions):
            asked.add(threading.get_ident())
            return load("tight").probabilities(*decisions)

    asked, threads, learning = set(), used(), learner([Noting()])
    for number in range(4):
        learning.update(number, 0)
    assert asked == {threading.get_ident()} < threads


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_trains_on_with_threads_of_its_own(used, request):
    def in_child():
        threads = used()
        learning.update(1, 0)
        results.put((len(threads), learning.agent().tensors()))

    request.addfinalizer((stack := ExitStack()).close)
    use_threads(stack, 3, by_ranges=True)
    learning, context = learner(), multiprocessing.get_context("fork")
    learning.update(0, 0)
    results = context.Queue()
    context.Process(target=in_child, daemon=True).start()
    threads, weights = results.get(timeout=100)
    learning.update(1, 0)
    np.testing.assert_equal(weights, learning.agent().tensors())
    assert threads > 1


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_plays_in_compiled_code_as_it_does_when_python_asks_it(name):
    hero, rules = load("pretrained"), tp.Rules()
    compiled, asked = (
        in_trees(rules, hero, rival, 20, np.random.default_rng(0))
        for rival in (load(name), SimpleNamespace(probabilities=load(name).probabilities))
    )
    # The two round differently, and one flipped draw would renumber the later nodes.
    assert compiled.edges["action"][20:200].tolist() == asked.edges["action"][20:200].tolist()
    assert compiled.edges["weight"][20:200] == pytest.approx(
        asked.edges["weight"][20:200], 1e-3, 1e-6
    )


def test_a_failure_in_another_thread_reaches_the_caller():
    def fail():
        started.set()
        raise MemoryError

    started = threading.Event()
    with pytest.raises(MemoryError):
        run_jobs([lambda: started.wait(60), fail], threads=2)


def test_after_ctrl_c_the_jobs_that_are_left_are_not_started():
    def interrupt():
        raise KeyboardInterrupt

    done = []
    with pytest.raises(KeyboardInterrupt):
        run_jobs([interrupt, *[lambda: done.append(threading.Event().wait(0.01))] * 500], 2)
    assert len(done) < 250


def test_parts_hold_every_tree_once_and_each_has_its_share_of_the_table_sizes():
    rng, all_rules = np.random.default_rng(0), [tp.Rules(players=2), tp.Rules(players=6)]
    dealer = Dealer(all_rules, 4000, Distributed())
    dealt = dealer.deal(League([load("random")], 0.3), rng)
    deal, (first, *parts) = dealer.in_parts(dealt, dealt.seating.any(axis=1))
    assert sorted(deal.tables["key"]) == sorted(dealt.tables["key"])
    trees = np.arange(len(deal.kinds))
    assert np.concatenate([trees[part] for part in (first, *parts)]).tolist() == trees.tolist()
    assert (deal.seating.any(axis=1) == (trees < first.stop)).all()
    assert (deal.tables["rules"]["players"] == 2 + 4 * deal.kinds).all()
    assert len(parts) > 3 and np.ptp([deal.kinds[part].sum() for part in parts]) <= 1


@pytest.mark.parametrize("magnet", [False, True])
@pytest.mark.parametrize(
    ("hidden", "rows"), [((128, 128), 50), ((5, 33, 200), 7), ((), 1), ((4,), 0)]
)
def test_both_ways_to_the_gradient_give_pytorchs(hidden, rows, magnet):
    def slopes(own, pull, out):
        out[:, :136] = np.sin(2 * own[:, :136] - pull[:, :136])

    torch.manual_seed(0)
    inputs = Inputs([SMALL], public=True, tables=8)
    policy, other = (layers(len(inputs), hidden, 136) for _ in range(2))
    for each in (*policy.parameters(), *other.parameters()):
        each.data.normal_(std=0.1)
    observation = sample_play(SMALL, 8)[100:][:rows]
    read = inputs(torch.from_numpy(observation))
    slope = (2 * policy(read) - (other if magnet else policy)(read)).detach().sin()
    wanted = torch.autograd.grad(policy(read), [*policy.parameters()], -slope)
    for way in (Compiled, OnDevice):
        made = way(inputs, weights_of(policy), weights_of(other) if magnet else None)
        found = map(torch.as_tensor, made.gradients(made.ascent(observation, slopes)))
        torch.testing.assert_close(tuple(found), wanted, rtol=1e-4, atol=1e-4)


def test_a_learner_and_its_updates_are_freed_without_the_garbage_collector():
    learning = learner()
    learning.update(0, 0)  # compiling makes cycles of its own
    gc.collect()
    gc.disable()
    try:
        learning.update(1, 0)
        left = weakref.ref(learning)
        del learning
        assert left() is None
    finally:
        gc.enable()


def test_learning_with_tensors_as_on_a_gpu_goes_the_same_way_and_resumes(monkeypatch):
    def learnt(state=None):
        learning = learner()
        if state:
            learning.restore(state)
        learning.update(1, 0)
        return learning

    plain = learnt()
    monkeypatch.setattr(Distributed, "put", lambda self, array: torch.tensor(array))
    state, as_on_gpu = plain.state(), learnt()
    assert torch.is_tensor(as_on_gpu.weights["policy"][0])
    for name in ("optimiser/0/left_moments", "optimiser/3/squares"):
        assert as_on_gpu.state()[name] == pytest.approx(state[name], rel=0.01, abs=1e-4)
        assert state[name].max() > 0.01
    plain.update(1, 0)
    biases = [on_host(each.weights["policy"][-1]) for each in (learnt(state), plain)]
    assert biases[0] == pytest.approx(biases[1], abs=1e-5)
    assert abs(biases[1] - state["model/policy.2.bias"]).max() > 1e-4
