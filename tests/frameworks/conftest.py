from collections import defaultdict

import numpy as np
import pytest

from teenpatti_env.envs.single_seat import SingleSeat

# Their frameworks take many seconds to import, so `-m "not slow"` does not even collect them.
OUTSIDE = {"test_jax.py", "test_openspiel.py", "test_targets.py", "test_torchrl.py"}


def pytest_ignore_collect(collection_path, config):
    return (collection_path.name in OUTSIDE and config.getoption("-m") == "not slow") or None


def pytest_itemcollected(item):
    if item.path.name in OUTSIDE:
        item.add_marker("slow")


@pytest.fixture
def unoptimised():
    """XLA compiles sooner like this."""
    import jax

    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", False)


class Ledger:
    """The chips that single-seat learners really won, read from the tables and not from rewards."""

    def __init__(self):
        self.steps = defaultdict(list)
        self.seats = set()

    def note(self, single, terminated):
        won = np.full(len(terminated), np.nan)
        for row in np.flatnonzero(terminated):
            seat = single.seat[row]
            won[row] = single.tables.last_hand(row, seat).net[seat] / single.tables.rules.boot
            self.seats.add(int(seat))
        self.steps[single].append(won)

    def assert_targets_are_payoffs(self, targets):
        """`targets` has a row for each step and a column for each table."""
        payoffs = np.hstack([np.array(steps) for steps in self.steps.values()])
        for step in reversed(range(len(payoffs) - 1)):
            payoffs[step] = np.where(np.isnan(payoffs[step]), payoffs[step + 1], payoffs[step])
        finished = ~np.isnan(payoffs)
        assert finished.mean() > 0.8
        assert self.seats == {0, 1, 2, 3}
        np.testing.assert_allclose(targets[finished], payoffs[finished], atol=1e-3)


@pytest.fixture
def ledger(monkeypatch):
    ledger, step = Ledger(), SingleSeat.step

    def noted(single, actions, **settings):
        stepped = step(single, actions, **settings)
        ledger.note(single, stepped.terminated)
        return stepped

    monkeypatch.setattr(SingleSeat, "step", noted)
    return ledger
