"""A saved agent: a folder with `agent.json` and `agent.safetensors`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import teenpatti_env as tp
from teenpatti_env.rules import resolve

from ..adaptive.networks import Adaptation
from ..policies.experience import Experience
from ..policies.network import Network
from ..policies.sampled import SampledStrategy
from ..policies.tabular import Solved, Strategy, TabularPlayer
from ..policies.walked import WalkedResponse
from .files import read_json, read_tensors, unreadable, write_json, write_tensors
from .folders import DESCRIPTION, WEIGHTS

FORMAT, VERSION = "teenpatti agent", 4
Storable = Network | WalkedResponse | Strategy | TabularPlayer | SampledStrategy
_KINDS: dict[str, type[Storable | Adaptation]] = {
    "adaptive player": Adaptation,
    "network": Network,
    "patched network": WalkedResponse,
    "sampled strategy": SampledStrategy,
    "strategy": Strategy,
    "tabular player": TabularPlayer,
}


@dataclass(frozen=True)
class Description:
    kind: str
    rules: tp.Rules
    details: dict[str, Any]
    """The whole of `agent.json`: how the agent was made, and how it did."""
    experience: Experience


def save_agent(folder: Path, agent: Storable | Adaptation, rules: tp.Rules, **details: Any) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "kind": next(name for name, kind in _KINDS.items() if isinstance(agent, kind)),
        "observation_version": tp.OBSERVATION_VERSION,
        "rules": asdict(rules),
    }
    # Neither names the other, so a kill between the two leaves an earlier description that fits.
    write_tensors(folder / WEIGHTS, agent.tensors(), header)
    write_json(folder / DESCRIPTION, header | {"package_version": tp.__version__} | details)


def describe(folder: Path) -> Description:
    path = folder / DESCRIPTION
    details = read_json(path, FORMAT, VERSION)
    if details.get("observation_version") != tp.OBSERVATION_VERSION:
        raise ValueError(
            f"{path} is for observation version {details.get('observation_version')!r},"
            f" and this release has version {tp.OBSERVATION_VERSION}"
        )
    if details.get("kind") not in tuple(_KINDS) or not isinstance(details.get("rules"), dict):
        raise ValueError(f"{path} is damaged: it must give the agent's kind and rules")
    try:
        rules = resolve(None, details["rules"])
        return Description(details["kind"], rules, details, Experience.of(rules, details))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise unreadable(path, error) from None


def load_agent(folder: Path, name: str, rules: tp.Rules | None = None) -> Any:
    """The agent in a folder. One that was solved is refused for rules that it cannot play."""
    description = describe(folder)
    tensors, _ = read_tensors(folder / WEIGHTS, FORMAT, VERSION)
    try:
        agent = _KINDS[description.kind].from_tensors(tensors, name)
    except (KeyError, ValueError) as error:
        raise ValueError(f"{folder / WEIGHTS} is not a {description.kind}: {error}") from None
    if isinstance(agent, Solved) and rules is not None:
        agent.check_rules(description.rules, rules)
    return agent
