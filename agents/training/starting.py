"""The saved network that a run starts from, and the settings that it fixes."""

from dataclasses import replace

import teenpatti_env as tp

from .. import shipped
from ..learners.settings import Settings
from ..learners.teaching import imitation
from ..loading import load_quietly
from ..policies.network import Network
from ..policies.sampled import SampledStrategy
from ..policies.walked import WalkedResponse


def starting_network(name: str, rules: tp.Rules, seed: int | None = None) -> Network:
    """For a table of regrets it is only of the right shape, unless a `seed` has it taught."""
    agent = load_quietly(name, rules)
    if isinstance(agent, SampledStrategy) and not agent.from_spot:
        if seed is None:
            return shipped.general(agent.bounds)
        return imitation(agent, rules, shipped.general(), seed)
    network = agent.network if isinstance(agent, WalkedResponse) else agent
    if not isinstance(network, Network):
        raise ValueError(
            f"training can start from a network that it saved, which {name} is not, or from a"
            " sampled solution of a whole hand"
        )
    return network


def fitted_to(settings: Settings, rules: tp.Rules, network: Network) -> Settings:
    """With the widths and buckets of the network to start from and, if free to, its method."""
    name, by_ranges = settings.start_from, network.knots > 1
    if settings.hidden not in (None, network.widths):
        raise ValueError(f"{name} has hidden={network.widths}, which training from it keeps")
    if settings.method == "ranges" and not by_ranges:
        raise ValueError(f"{name} was trained by PPO, and can go on only with method ppo")
    fitted = replace(
        settings, hidden=network.widths, method=settings.method if by_ranges else "ppo"
    )
    even = fitted.for_rules(rules).method == "ranges" and network.even_buckets
    if settings.small_pots not in ("auto", even):
        how = "with" if even else "without"
        raise ValueError(f"{name} was trained {how} small_pots, and keeps its buckets")
    return replace(fitted, small_pots=even)
