"""Agents against copies of an opponent, with every deal played from every seat."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from statistics import variance

import teenpatti_env as tp
from teenpatti_env.agent import name_of
from teenpatti_env.rules import resolve

from .blocks import Progress
from .contests import BOOTS, COLUMNS, FIRSTS, Duel, Panel, boots_a_hand
from .effort import Effort, Switch
from .moments import Estimate, Figure, Moments, average


@dataclass(frozen=True)
class Result:
    """Boots a hand, with a 95% interval whose unit is the deal, or in a match the match."""

    opponent: str
    mean: float
    low: float
    high: float
    deals: int
    agent: str
    control_variates: bool = False
    boots_a_match: Estimate | None = None
    most_chips: Estimate | None = None
    """The share of matches that the agent finished with most chips; a tie is shared."""

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.mean, self.low, self.high)


@dataclass(frozen=True)
class Comparison:
    """Several agents against one opponent on the same deals, and a figure that joins them."""

    results: tuple[Result, ...]
    mean: float
    low: float
    high: float

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.mean, self.low, self.high)


def evaluate(
    agent: tp.Agent,
    opponent: tp.Agent,
    rules: tp.Rules | str | None = None,
    *,
    deals: int | None = None,
    precision: float | None = None,
    seed: int = 0,
    control_variates: Switch = "auto",
    executor: Executor | None = None,
) -> Result:
    """What `agent` wins at a table of copies of `opponent`.

    `precision` is the half-width to aim for, in place of a number of `deals`. An `executor`
    changes only the time that it takes.
    """
    effort = Effort(deals=deals, precision=precision, seed=seed, control_variates=control_variates)
    return mean_of_runs([agent], opponent, resolve(rules, {}), effort, executor).results[0]


def compare(
    first: tp.Agent,
    second: tp.Agent,
    opponent: tp.Agent,
    rules: tp.Rules | str | None = None,
    *,
    deals: int | None = None,
    precision: float | None = None,
    seed: int = 0,
    control_variates: Switch = "auto",
    executor: Executor | None = None,
) -> Comparison:
    """How much more `first` wins from `opponent` than `second` does, on the same deals."""
    effort = Effort(deals=deals, precision=precision, seed=seed, control_variates=control_variates)
    return difference([first, second], opponent, resolve(rules, {}), effort, executor)


def difference(
    agents: Sequence[tp.Agent],
    opponent: tp.Agent,
    rules: tp.Rules,
    effort: Effort,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Comparison:
    def figure(moments: Moments) -> Figure:
        return boots_a_hand(moments, 0) - boots_a_hand(moments, 1)

    duels = [Duel(agent, opponent, rules) for agent in agents]
    moments, results = _play(duels, figure, effort, executor, progress)
    return Comparison(results, **vars(moments.estimate(figure(moments))))


def mean_of_runs(
    agents: Sequence[tp.Agent],
    opponent: tp.Agent,
    rules: tp.Rules,
    effort: Effort,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """With several runs of one recipe, the interval is across their training seeds."""
    runs = len(agents)

    def figure(moments: Moments) -> Figure:
        return average([boots_a_hand(moments, place) for place in range(runs)])

    duels = [Duel(agent, opponent, rules) for agent in agents]
    moments, results = _play(duels, figure, effort, executor, progress)
    mean = figure(moments)
    if runs == 1:
        return Comparison(results, **vars(moments.estimate(mean)))
    # The runs met the same deals, so that luck does not show in their spread and must be added.
    spread = variance(result.mean for result in results) / runs + moments.variance(mean)
    return Comparison(results, **vars(Estimate.around(mean.value, spread, runs)))


def _play(
    duels: Sequence[Duel],
    figure: Callable[[Moments], Figure],
    effort: Effort,
    executor: Executor | None,
    progress: Progress | None,
) -> tuple[Moments, tuple[Result, ...]]:
    def margin(moments: Moments) -> float:
        return moments.estimate(figure(moments)).margin

    duels = effort.corrected(duels, margin, executor)
    moments = effort.measure(Panel(duels), margin, executor, progress)
    return moments, tuple(result_of(duel, moments, place) for place, duel in enumerate(duels))


def result_of(duel: Duel, moments: Moments, place: int) -> Result:
    boots, firsts = (moments.mean(COLUMNS * place + column) for column in (BOOTS, FIRSTS))
    match = duel.rules.hands > 1
    return Result(
        opponent=name_of(duel.opponent),
        **vars(moments.estimate(boots_a_hand(moments, place))),
        deals=moments.count,
        agent=name_of(duel.agent),
        control_variates=duel.luck is not None,
        boots_a_match=moments.estimate(boots) if match else None,
        most_chips=moments.share(firsts) if match else None,
    )
