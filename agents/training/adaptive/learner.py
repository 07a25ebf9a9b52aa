"""One update of the reader and of the response."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats, Rows
from teenpatti_env.compiled import take
from teenpatti_env.rules import MAX_PLAYERS

from ...adaptive.counts import FEATURES, features
from ...adaptive.networks import (
    BELIEF,
    PLACES,
    READING,
    TRAITS,
    Adaptation,
    unlike_pretrained,
    write_readings,
)
from ...learners.inputs import Inputs
from ...learners.models import layers, weights_of
from ...learners.ranges.gradient import Pulls, ascent
from ...learners.ranges.soap import Soap
from ...learners.weights import adopt, as_layers, export, move_average
from ...loading import load
from ...policies.network import Network
from ...ranges.buckets import buckets_of, from_logits
from ...ranges.expand import LIKELIEST
from ...ranges.hands import KNOTS
from ...ranges.levels import Sampling
from ...ranges.sampling import Exploration
from ...ranges.traversal import Question, RangePolicy, Roots, Traversal
from ...ranges.tree import Root
from .matches import Matches
from .rivals import by_bucket
from .traits import Traits

TABLE_SIZES = (4, 4, 3, 4, 4, 5, 4, 2, 4, 4, 6, 4, 7)  # in turn
MATCHES, MOVES = 768, 12  # for each size; and played in each of them, for an update
TREES = 80
SAMPLING = Sampling(Exploration(hero=0.2, blind_hero=0.4, likely=0.3), wide=2, play=LIKELIEST)

READER = (128, 64)
READER_FIRST = 240  # updates, before the response learns
READER_RATE, RESPONSE_RATE, WEIGHT_DECAY = 3e-3, 2e-3, 0.01
BARRIER = 0.002
MAGNET = 0.015  # pots for each unit of logit by which it differs from `pretrained`
RAREST = -5.0  # such a logit, below the largest: no move is out of reach
COOLING = 120  # updates
MEMORY = 0.1  # about how much of the run the networks are an average over
SHARPNESS = 4


class Opposition(RangePolicy):
    """Trees from some tables of the matches: the response, against the rivals who sit there."""

    def __init__(self, matches: Matches, response: Network, rng: np.random.Generator) -> None:
        # Large pots would fill the batch, and drown what little there is to win from good players.
        weights = unlike_pretrained(matches.readings, 2.5 * BELIEF) / matches.pot**1.5 + 1e-9
        self._matches, self._response = matches, response
        self._rows = rng.choice(MATCHES, TREES, p=weights / weights.sum())
        heroes = rng.integers(matches.rules.players, size=TREES)
        tables = take(matches.opening, np.zeros(TREES, np.int64))
        self.roots = Roots(tables, heroes, np.zeros((TREES, MAX_PLAYERS), int), Root(matches.rules))

    def answer(self, question: Question, rows: Rows, out: Floats) -> None:
        (nodes, trees, seats, observation, mask), matches = question, self._matches
        tables, places = self._rows[trees], (seats - self.roots.heroes[trees]) % nodes.rules.players
        own, others = rows[places[rows] == 0], rows[places[rows] != 0]
        informed, rivals = observation[own], matches.rivals[tables[others], places[others] - 1]
        write_readings(informed, matches.readings, tables[own])
        observation[own] = informed  # which is what the batch will hold
        from_logits(self._response.at_knots(informed), nodes.tables, own, out)
        out[others] = by_bucket(rivals, matches.pretrained, observation[others], mask[others])


class Learner:
    def __init__(self, rng: np.random.Generator, sizes: Sequence[int] = TABLE_SIZES) -> None:
        torch.manual_seed(int(rng.integers(1 << 62)))
        rules, self._rng, self._sizes = tp.Rules(), rng, sizes
        start = load("pretrained", rules)
        tables = {n: tp.Rules(players=n) for n in sorted({*sizes})}
        traits = Traits(rules, start, rng)
        self.matches = {
            size: Matches(MATCHES, own, load("pretrained", own), traits, rng)
            for size, own in tables.items()
        }
        self._traversal = Traversal(buckets_of(rules), SAMPLING)
        self._inputs = Inputs(list(tables.values()), public=True)
        self._inputs.add(PLACES)
        reader = layers(FEATURES, READER, READING)
        response = layers(len(self._inputs), start.widths, ACTIONS * KNOTS)
        adopt(self._inputs, weights_of(response), start)
        self._latest = nn.ModuleList([reader, response])
        self._average = copy.deepcopy(self._latest).requires_grad_(False)
        self._reading = torch.optim.AdamW(reader.parameters(), weight_decay=WEIGHT_DECAY)
        self._responding = Soap(weights_of(response), WEIGHT_DECAY)

    def update(self, number: int) -> dict[str, float]:
        """Returns figures for the log."""
        matches, age = self.matches[self._sizes[number % len(self._sizes)]], 1 + number / COOLING
        matches.play(self.adaptation(), MOVES)
        figures = self._teach_reader(matches, READER_RATE / age**0.5)
        if number >= READER_FIRST:
            figures |= self._improve_response(matches, age)
        move_average(weights_of(self._average), weights_of(self._latest), 1 / (1 + MEMORY * number))
        return figures

    def adaptation(self) -> Adaptation:
        reader, response = map(weights_of, self._average)
        return Adaptation(as_layers(reader), export(self._inputs, response).sharpened(SHARPNESS))

    def _teach_reader(self, matches: Matches, rate: float) -> dict[str, float]:
        rows = self._rng.choice(MATCHES, MATCHES // matches.rules.players)
        said = self._latest[0](torch.from_numpy(features(matches.counts[rows])))
        truth = torch.from_numpy(matches.truth[rows])
        traits = mse_loss(said[..., :TRAITS], truth[..., :TRAITS])
        doubt = binary_cross_entropy_with_logits(said[..., -1].mean(dim=1), truth[:, 0, -1])
        self._reading.param_groups[0]["lr"] = rate
        self._reading.zero_grad()
        torch.autograd.backward(traits + 0.3 * doubt)
        self._reading.step()
        return {"reading error": traits.item(), "belief error": doubt.item()}

    def _improve_response(self, matches: Matches, age: float) -> dict[str, float]:
        response, traversal = self._latest[1], self._traversal
        opposition = Opposition(matches, export(self._inputs, weights_of(response)), self._rng)
        batch = traversal.play(opposition.roots, [opposition], self._rng, np.copy)

        logits = response(self._inputs(torch.from_numpy(batch.read)))
        usual = matches.pretrained.at_knots(batch.read)
        usual[batch.decisions["legal"][:, None] >> np.arange(ACTIONS) & 1 == 0] = -np.inf
        usual = np.maximum(usual - usual.max(axis=1, keepdims=True), RAREST)
        slopes, pulls = usual.reshape(logits.shape), Pulls(0.0, MAGNET, BARRIER / age**0.75)
        ascent(batch.decisions, logits.detach().numpy(), slopes, pulls, traversal.buckets, slopes)
        gradients = torch.autograd.grad(logits, [*response.parameters()], torch.from_numpy(-slopes))
        self._responding.step(list(gradients), RESPONSE_RATE / age**0.5)
        return {"boots a hand": float(batch.earned.mean()), "moves": float(batch.moves.sum())}
