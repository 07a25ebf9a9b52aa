"""From the values in a tree to a step of the network's weights."""

import numpy as np
import pytest
import torch

import teenpatti_env as tp
from teenpatti_agents.learners.ranges import gradient
from teenpatti_agents.learners.ranges.soap import Soap
from teenpatti_agents.policies.network import BUCKETS_A_SPAN
from teenpatti_agents.ranges.buckets import buckets_of
from teenpatti_agents.ranges.hands import BUCKETS, KNOTS
from teenpatti_agents.ranges.nodes import DECISION
from teenpatti_env.actions import ACTIONS, Action

from .trees import in_trees, network


def test_clipping_shortens_only_the_gradients_that_are_far_above_the_median():
    slopes = np.random.default_rng(0).normal(size=(99, ACTIONS * KNOTS)).astype("f")
    slopes[0] *= 1000
    clipped = slopes.copy()
    gradient.clip(clipped)
    assert (clipped[1:] == slopes[1:]).all()
    shrunk = gradient.CLIP * np.linalg.norm(slopes[1]) / np.linalg.norm(slopes[0])
    assert clipped[0] == pytest.approx(shrunk * slopes[0], rel=0.2)


@pytest.mark.parametrize("more", [{}, {"largest_pot": 5.0, "by_pot": 0.5, "rare": 0.002}])
def test_the_ascent_is_the_policy_gradient_divided_by_the_probabilities(more):
    rules, rng = tp.Rules(), np.random.default_rng(0)
    hero, buckets = network(rules, 0, daring=0), buckets_of(rules)
    batch = in_trees(rules, hero, hero, 5, rng)
    decisions, pulls = batch.decisions, gradient.Pulls(0.02, 0.1, 0.01, **more)
    own, magnet, slopes = rng.normal(size=(3, len(decisions), ACTIONS * KNOTS)).astype(np.float32)
    fading = (pulls.largest_pot / decisions["pot"]).clip(max=1)
    assert (fading.min() < 0.5) == bool(more)
    pull = (0.02 * fading[:, None] * own + 0.1 * (own - magnet)).reshape(-1, ACTIONS, KNOTS)
    gradient.ascent(decisions, own, magnet, pulls, buckets, slopes)
    slopes = slopes.reshape(pull.shape)
    assert set(decisions["seen"]) == {0, 1}

    spans, steps = divmod(np.arange(BUCKETS), BUCKETS_A_SPAN)
    blend = (steps[:, None] + 0.5) / BUCKETS_A_SPAN
    between = np.eye(KNOTS)[spans] * (1 - blend) + np.eye(KNOTS)[spans + 1] * blend
    for decision, own_pull, slope, barrier in zip(
        decisions, pull, slopes, 0.01 * fading, strict=True
    ):
        legal = np.flatnonzero(decision["legal"] >> np.arange(ACTIONS) & 1)
        spread, share = np.eye(KNOTS)[[0] * BUCKETS], buckets.share
        if decision["seen"]:
            spread = between
            share = gradient.BY_RANGE * decision["range"] + gradient.BY_DECK * share
            share += gradient.ALIKE * (buckets.share > 0)
        weight = share * decision["removal"] / (share @ decision["removal"])
        weight *= (decision["pot"] / 2.5) ** 0.5 if more else 1
        worth = decision["values"][legal] / decision["pot"] - own_pull[legal] @ spread.T

        logits = torch.tensor(decision["probabilities"][legal]).log().requires_grad_()
        gain = logits.softmax(0) * torch.tensor(worth) + barrier * logits.log_softmax(0)
        gain.sum().backward()
        natural = weight * logits.grad.numpy() / (decision["probabilities"][legal] + pulls.rare)
        assert slope[legal] == pytest.approx((natural - natural.mean(0)) @ spread, abs=1e-4)
        assert not np.delete(slope, legal, axis=0).any()


@pytest.mark.parametrize(
    ("changes", "moves", "ends"),
    [
        ({}, ["chaal"] * 8, True),
        ({}, ["chaal"] * 7, False),
        ({"pot_limit": None, "chips": 1000}, ["chaal"] * 8, True),
        ({"blind_limit": 6}, ["chaal"] * 8, False),
        ({"pot_limit": 50}, ["chaal"] * 8, False),
        ({}, ["chaal"] * 6 + ["raise"] * 2, False),
        ({}, ["chaal"] * 7 + ["look", "chaal"], False),
    ],
    ids=["long", "early", "stacks", "limited", "small", "high-stakes", "rival-seen"],
)
def test_a_blind_bet_loses_value_only_in_a_run_that_could_go_on_for_long(changes, moves, ends):
    tables = tp.Tables(1, tp.Rules(**{"players": 2, "blind_limit": None} | changes), seed=0)
    tables.reset()
    for move in moves:
        turn = tables.step([Action[move.upper()]])
    decisions = np.zeros(1, DECISION)
    decisions["pot"] = 10
    gradient.end_long_runs(decisions, turn.observation, patience=4)
    lowered = np.flatnonzero((decisions["values"][0] < 0).all(axis=1)).tolist()
    assert lowered == [Action.CHAAL, Action.RAISE] * ends


def test_only_a_blind_pack_is_shunned():
    decisions = np.zeros(2, DECISION)
    decisions["pot"], decisions["seen"] = 10, [0, 1]
    gradient.shun_blind_packs(decisions)
    assert np.argwhere(decisions["values"].any(axis=2)).tolist() == [[0, Action.PACK]]
    assert (decisions["values"][0, Action.PACK] == -10).all()


def test_soap_is_not_slowed_by_inputs_that_move_together():
    torch.manual_seed(0)
    axes = torch.linalg.qr(torch.randn(8, 8)).Q
    mixing, truth = torch.logspace(0, -2, 8)[:, None] * axes, torch.randn(4, 8) / 3

    def error(weights, step):
        for _ in range(400):
            weights.grad = None
            (torch.randn(64, 8) @ mixing @ (weights - truth).T).square().mean().backward()
            step()
        return (weights - truth).norm().item()

    own, plain = (torch.zeros(4, 8, requires_grad=True) for _ in range(2))
    soap, rmsprop = Soap([own.detach()], 0), torch.optim.RMSprop([plain], 0.005)
    assert error(own, lambda: soap.step([own.grad], 0.005)) < error(plain, rmsprop.step) / 5
