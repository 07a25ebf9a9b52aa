"""The PyTorch side of a network: what it reads, its layers, and its export to NumPy."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn

import teenpatti_env as tp

from ..policies.network import Layers, Network

_IMITATION_STEPS = 400


class Inputs(nn.Module):
    """Picks the numbers of an observation that vary under the rules trained on, and centres them.

    The card planes are left out. They are two fifths of the vector and add only which cards
    others cannot hold, since `strength` says what a hand is worth. With `public`, so is all
    that one seat alone knows, and, unless `standings`, all that is not about the hand in play.
    """

    places: torch.Tensor
    mean: torch.Tensor
    scale: torch.Tensor

    def __init__(
        self,
        all_rules: Sequence[tp.Rules],
        public: bool = False,
        tables: int = 256,
        standings: bool = False,
        stacks: tp.RandomStacks | None = None,
    ) -> None:
        super().__init__()
        self.stacks = stacks
        sample = np.concatenate([sample_play(rules, tables, stacks) for rules in all_rules])
        view = tp.fields(sample)
        view.cards = view.other_cards = 0
        if public:
            view.strength = view.rarity = view.seats.strength = 0
            view.rules.caller_loses = 0  # stored runs with random rules have no input for it
        if public and not standings:
            view.hands_left = view.seats.gained = view.rules.hands = 0
        places = np.flatnonzero(np.ptp(sample, axis=0))
        self.typical = sample[0].copy()
        self.typical[places] = sample.mean(axis=0)[places]
        self.register_buffer("places", torch.from_numpy(places))
        self.register_buffer("mean", torch.from_numpy(self.typical[places]))
        self.register_buffer("scale", torch.from_numpy(1 / sample.std(axis=0)[places].clip(0.1)))

    def add(self, places: np.ndarray) -> None:
        """Read these too, as they are."""
        self.places = torch.cat([self.places, torch.from_numpy(places)])
        self.mean = torch.cat([self.mean, torch.zeros(len(places))])
        self.scale = torch.cat([self.scale, torch.ones(len(places))])

    def __len__(self) -> int:
        return len(self.places)

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        return self.centred(observation.index_select(1, self.places))

    def centred(self, picked: torch.Tensor) -> torch.Tensor:
        return (picked - self.mean).mul_(self.scale)


def sample_play(rules: tp.Rules, count: int, stacks: tp.RandomStacks | None = None) -> np.ndarray:
    """Observations from random play that seldom packs, so that late rounds are among them."""
    tables, rng = tp.Tables(count, rules, seed=0), np.random.default_rng(0)
    liking = np.array([0.3, 1, 3, 0.7, 0.5, 1, 1, 1], np.float32)
    turn, seen = tables.reset(stacks=stacks), []
    for step in range(100 if rules.hands == 1 else 400):
        if rules.hands == 1 or step % 4 == 0:
            seen.append(turn.observation)
        turn = tables.step(tp.sample_actions(turn.action_mask * liking, rng))
    return np.concatenate(seen)


def layers(inputs: int, hidden: Sequence[int], outputs: int) -> nn.Sequential:
    """Linear layers with ReLU between. The last starts small, so that a policy starts uniform."""
    linears = [nn.Linear(*sizes) for sizes in pairwise([inputs, *hidden, outputs])]
    for linear in linears:
        nn.init.orthogonal_(linear.weight, 0.01 if linear is linears[-1] else 1.0)
        nn.init.zeros_(linear.bias)
    return nn.Sequential(*[part for linear in linears for part in (linear, nn.ReLU(True))][:-1])


@torch.no_grad()
def move_average(slow: nn.Module, quick: nn.Module, share: float) -> None:
    """Move a running average of the weights this share of the way."""
    for own, theirs in zip(slow.parameters(), quick.parameters(), strict=True):
        own.lerp_(theirs, share)


def weights_of(*modules: nn.Module) -> Layers:
    linears = [part for each in modules for part in each.modules() if isinstance(part, nn.Linear)]
    return [(_array(linear.weight).T.copy(), _array(linear.bias).copy()) for linear in linears]


def export(inputs: Inputs, *modules: nn.Module) -> Network:
    """The same function as a `Network`, with the centring folded into its first layer."""
    pairs = weights_of(*modules)
    weight = pairs[0][0] * _array(inputs.scale)[:, None]
    pairs[0] = weight, pairs[0][1] - _array(inputs.mean) @ weight
    return Network(_array(inputs.places).copy(), pairs)


def adopt(inputs: Inputs, module: nn.Sequential, network: Network) -> None:
    """The reverse of `export`, for a network of the module's widths.

    What the network reads beyond `inputs` is taken to be constant.
    """
    linears = [part for part in module if isinstance(part, nn.Linear)]
    (weight, bias), *rest = network.layers
    by_place = np.zeros((len(inputs.typical), bias.size), np.float32)
    by_place[network.inputs] = weight
    weight = by_place[_array(inputs.places)] / _array(inputs.scale)[:, None]
    first = weight, bias + inputs.typical @ by_place
    for linear, (weight, bias) in zip(linears, [first, *rest], strict=True):
        linear.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})


def imitate(inputs: Inputs, module: nn.Sequential, network: Network, rules: tp.Rules) -> None:
    """Make a module with a logit for each action play as a network does, or distil that."""
    if network.knots == 1:
        adopt(inputs, module, network)
        return
    tables, rng = tp.Tables(1024, rules, seed=0), np.random.default_rng(0)
    turn = tables.reset(stacks=inputs.stacks)
    optimiser = torch.optim.Adam(module.parameters(), 3e-3)
    for _ in range(_IMITATION_STEPS):
        wanted = network.probabilities(turn.observation, turn.action_mask)
        arrays = turn.observation, turn.action_mask == 0, wanted
        observation, illegal, target = (torch.from_numpy(x).to(inputs.mean.device) for x in arrays)
        logits = module(inputs(observation)).masked_fill(illegal, -1e4)
        optimiser.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(logits, target))
        optimiser.step()
        turn = tables.step(tp.sample_actions(wanted + 0.1 * turn.action_mask, rng))


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()
