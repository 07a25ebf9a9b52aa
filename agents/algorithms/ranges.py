"""Self-play by ranges, as `teenpatti train` runs it, for comparison by time.

It uses the model of the game: it walks the public tree for all hands at once, so it has no steps
that could be compared with the others'. Its settings are the command's defaults.
"""

from collections.abc import Iterator
from itertools import count

from ..learners.alone import Alone
from ..learners.league import League
from ..learners.ranges.learner import RangeLearner
from ..learners.settings import Settings
from ..loading import load
from ..policies.network import Network
from .harness.counting import MakeTables


def ranges(make_tables: MakeTables, seed: int) -> Iterator[Network]:
    rules = make_tables(1).rules
    settings = Settings(method="ranges", seed=seed).for_rules(rules)
    league = League([load(name, rules) for name in settings.opponents], settings.league_share)
    learner, steps = RangeLearner(rules, settings, Alone(), league), 0
    for update in count():
        steps += learner.update(update, steps)[0]
        yield learner.agent()


ranges.uses_model = True  # type: ignore[attr-defined]
