"""What published numbers and saved agents rest on.

If one of these changes on purpose, raise its version and add that version's checksum.
"""

import hashlib

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_env.engine.dealing import SHUFFLE_VERSION
from teenpatti_env.engine.fields import OBSERVATION
from teenpatti_env.engine.ranking import ranking

SHUFFLE = {1: "6845fb3bcd24a296"}
LAYOUT = {1: "fb204d867afa9758"}
VALUES = {1: "f20a6261fb83a021"}
ORDERS = {
    "classic": "c1db9f7e5e131fe4",
    "999": "2aea39defab869d9",
    "joker": "82db795d0766a5ce",
    "ak47": "c816ee68089f9a86",
    "best_of_four": "46fd33753c53061d",
    "muflis": "180ec198516d5e18",
}

TABLES = [
    tp.Rules(),
    tp.Rules.preset("heads_up", suits_break_ties=True, a23="lowest"),
    tp.Rules.preset("app", variant="joker"),
    tp.Rules.preset("match", players=7, chips=95, variant="best_of_four", ranks=9, reward="win"),
]


def digest(arrays):
    numbers = np.concatenate([np.ravel(array) for array in arrays]).astype("<i8")
    return hashlib.sha256(numbers.tobytes()).hexdigest()[:16]


def shuffles():
    for rules in TABLES:
        tables = tp.Tables(50, rules, seed=2024)
        for _ in range(3):
            tables.reset()
            yield from (tables.columns.hand.cards, tables.columns.hand.turn_up)


def layout(dtype=OBSERVATION, path=""):
    for name in dtype.names:
        field, offset = dtype.fields[name]
        yield list(f"{path}{name} {offset} {field.shape}".encode())
        if field.base.names:
            yield from layout(field.base, f"{name}.")


def observations():
    for rules in TABLES:
        tables = tp.Tables(16, rules, seed=2024)
        turn = tables.reset()
        for step in range(60):
            # Coarse, because the last bit of a logarithm differs between processors.
            yield np.floor(turn.observation.astype(np.float64) * 499 + 0.3183)
            wishes = (np.arange(16)[:, None] * 5 + step * 3 + np.arange(8) * 7) % 11 + 2
            wishes[:, tp.Action.PACK] //= 2
            turn = tables.step((wishes * turn.action_mask).argmax(axis=1))


def orders(variant):
    ties = (False, True) if variant == "classic" else (False,)
    for a23 in ("lowest", "second", "highest"):
        for suits in ties:
            table = ranking(tp.Rules(variant=variant, a23=a23, suits_break_ties=suits))
            yield from (np.unique(row, return_inverse=True)[1] for row in table["strength"])


def test_the_shuffle_changes_only_with_its_version():
    assert digest(shuffles()) == SHUFFLE[SHUFFLE_VERSION]


def test_the_observations_layout_changes_only_with_its_version():
    assert digest(layout()) == LAYOUT[tp.OBSERVATION_VERSION]


def test_the_observations_values_change_only_with_its_version():
    assert digest(observations()) == VALUES[tp.OBSERVATION_VERSION]


@pytest.mark.parametrize("variant", ORDERS)
def test_the_order_of_hands_never_changes(variant):
    assert digest(orders(variant)) == ORDERS[variant]
