"""A variant from the user's own module, in commands, workers and files."""

import json
import sys

import pytest

import teenpatti_env as tp
from teenpatti_agents.cli import main
from teenpatti_agents.loading import import_object
from teenpatti_agents.training import Settings
from teenpatti_env import variants

HOUSE = """
import teenpatti_env as tp
from teenpatti_env.variants import classic

LOW = tp.Variant("low", 21, lambda *hands: 24_576 - classic.strength(*hands), lambda *_: "low")
"""
HISTORY = """
version = 1
rules = {players = 2, pot_limit = 8, ranks = 4, variant = "%s"}
hands = [{deal = "Js Qh Ad | Ks Kh Kd", actions = ["show"], net = [10, -10]}]
"""
OWN = ["--variant", "house:LOW"]


def forget():
    variants.VARIANTS.pop("low", None)
    variants.register_pickled.cache_clear()


@pytest.fixture(autouse=True)
def house(here):
    (here / "house.py").write_text(HOUSE)
    yield
    forget()


@pytest.mark.parametrize("workers", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_it_is_evaluated_as_the_built_in_variant_that_ranks_alike(workers, here, capsys):
    flags = ["odds", "--against", "tight", "--deals", "1500", "--workers", workers]
    assert main(["evaluate", *flags, *OWN, "--json", "own.json"]) == 0
    assert main(["evaluate", *flags, "--variant", "muflis", "--json", "muflis.json"]) == 0
    own, muflis = (json.loads((here / f"{name}.json").read_text()) for name in ("own", "muflis"))
    assert (own["results"], own["rules"]["variant"]) == (muflis["results"], "low")

    forget()
    assert main(["evaluate", "--repeat", "own.json"]) == 2
    assert "cannot be used yet" in capsys.readouterr().err
    assert main(["evaluate", "--repeat", "own.json", *OWN]) == 0
    assert "are the same as" in capsys.readouterr().out
    assert main(["evaluate", "--repeat", "muflis.json", *OWN]) == 2


def test_a_solution_of_it_needs_it_registered(capsys):
    assert main(["solve", "--ranks", "3", "--pot-limit", "6", *OWN, "--out", "solved"]) == 0
    forget()
    assert main(["exploit", "solved"]) == 2
    assert "--variant module:object" in capsys.readouterr().err
    assert main(["exploit", "solved", *OWN]) == 0


@pytest.mark.parametrize("command", [["replay"], ["review", "--against", "odds"]], ids=str)
def test_a_history_of_it_opens_once_it_is_named(command, here, capsys):
    (here / "hand.toml").write_text(HISTORY % "low")
    assert main([command[0], "hand.toml", *command[1:]]) == 2
    assert "register_variant" in capsys.readouterr().err
    assert main([command[0], "hand.toml", *command[1:], *OWN]) == 0


def test_a_file_never_imports_the_code_that_it_names():
    with pytest.raises(tp.HistoryError, match="variant must be one of"):
        tp.History.parse(HISTORY % "house:LOW")
    assert "house" not in sys.modules


@pytest.mark.parametrize(
    ("name", "cause"),
    [("house:tp", "only a Variant"), ("house:HIGH", "nothing called"), ("hut:LOW", "importing")],
)
def test_a_wrong_name_is_refused_with_the_cause(name, cause, capsys):
    assert main(["evaluate", "odds", "--variant", name]) == 2
    assert cause in capsys.readouterr().err


def test_it_cannot_be_one_of_several_variants_in_a_run():
    tp.register_variant(import_object("house:LOW", "variant"))
    with pytest.raises(ValueError, match=r"variants must be one of .* not 'low'"):
        Settings(variants=("classic", "low"))
