import hashlib
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import teenpatti_env as tp
from teenpatti_agents import BASELINES, evaluate, exploit, load, shipped
from teenpatti_agents.cli import main, solve
from teenpatti_agents.cli.flags import parse
from teenpatti_agents.storage.agents import describe
from teenpatti_agents.storage.folders import WEIGHTS
from teenpatti_agents.storage.runs import EARLIER_SETTINGS
from teenpatti_agents.training import Settings

FOLDER = Path(shipped.__file__).parent
NETWORKS = shipped.PRETRAINED

# An agent's version and its weights' checksum change together.
PINNED = {
    "wild": (3, "df046a75a6f00194"),
    "standard_4": (1, "3ab7ec1f0288ff35"),
    "standard_7": (1, "17f1ef5066a13e2d"),
    "standard_6": (1, "342f3baa4207d3c1"),
    "standard_5": (1, "97ca1d0accef529d"),
    "standard_3": (1, "4fbfc0aa9e2d999b"),
    "adaptive": (2, "d196f7bc9efbb3a5"),
    "three_way": (3, "97449cf7fa9e9543"),
    "general": (4, "b33c067f2a7be8b9"),
    "app": (7, "b444d7bc4c66cc77"),
    "heads_up": (2, "5afa349c360e8080"),
    "match": (4, "e08df9d8e6a5d135"),
    "nash": (1, "ead4fa7d8d9c555d"),
    "other_sizes": (4, "1600ad8e7d44ae0d"),
}

TABLES = {
    **{f"standard-{players}": tp.Rules(players=players) for players in range(2, 8)},
    **{name: tp.Rules.preset(name) for name in ("heads_up", "three_way", "app", "match")},
    **{name: tp.Rules(variant=name) for name in ("999", "joker", "ak47", "lowest_joker")},
    **{
        f"{name}-{players}": tp.Rules.preset(name, players=players)
        for name in ("app", "match")
        for players in (2, 3, 7)
    },
}
SMALL_EDGES = {
    ("three_way", "blind"),
    *((table, "odds") for table in ("heads_up", "three_way", "app-2")),
}


@pytest.mark.parametrize("name", ["nash", "adaptive", *NETWORKS])
def test_a_shipped_agent_does_not_change_silently(name):
    digest = hashlib.sha256((FOLDER / name / WEIGHTS).read_bytes()).hexdigest()[:16]
    assert (describe(FOLDER / name).details["agent_version"], digest) == PINNED[name]


def test_all_shipped_agents_together_take_under_15_mb():
    assert sum(path.stat().st_size for path in FOLDER.glob("*/agent.*")) < 15e6


@pytest.mark.slow
@pytest.mark.parametrize("name", NETWORKS)
def test_the_recorded_command_starts_the_run_that_made_a_pretrained_agent(name, tmp_path):
    recorded = describe(FOLDER / name)
    words = shlex.split(recorded.details["command"])[1:]
    place = words.index("--steps") + 1
    assert int(words[place]) == recorded.details["steps"]
    words[place] = "1"
    if name == "standard_4":  # what it started from is in an earlier release
        start = recorded.details["settings"]["start_from"] = str(FOLDER / name)
        words[words.index("--start-from") + 1] = start
    assert main([*words, "--out", str(tmp_path), "--no-evaluation"]) == 0

    again, length = describe(tmp_path), {"minutes": None, "steps": None}
    assert again.rules == recorded.rules
    made = (
        Settings(**EARLIER_SETTINGS | each.details["settings"] | length)
        for each in (again, recorded)
    )
    assert len(set(made)) == 1
    new, old = load(tmp_path), load(FOLDER / name)
    assert (new.inputs.tolist(), new.widths) == (old.inputs.tolist(), old.widths)


@pytest.mark.slow
@pytest.mark.parametrize("table", TABLES)
def test_pretrained_beats_every_scripted_baseline(table):
    rules = TABLES[table]
    for name in BASELINES:
        close = name in ("tight", "textbook", "odds") or table in ("heads_up", "three_way")
        deals = (16_000 if close else 2000) // rules.hands
        deals *= 8 if (table, name) in SMALL_EDGES else 1
        result = evaluate(load("pretrained", rules), load(name), rules, deals=deals, seed=0)
        assert result.low > 0, name


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "most"), [("heads_up", 0.025), ("three_way", 0.025)])
def test_a_best_response_wins_little_from_pretrained(preset, most):
    found = exploit("pretrained", preset, method="exact")
    print(found.exploitability)
    assert 0 <= found.exploitability < most


@pytest.mark.parametrize("ranking", [{}, {"variant": "999"}, {"a23": "lowest"}])
@pytest.mark.parametrize("players", range(2, 8))
def test_the_standard_betting_has_an_agent_of_its_own(players, ranking):
    found = shipped.folder("pretrained", tp.Rules(players=players, **ranking)).name
    assert found == ("other_sizes" if players == 2 else f"standard_{players}")


@pytest.mark.parametrize("players", range(2, 8))
@pytest.mark.parametrize(("chips", "hands"), [(500, 8), (1000, 30)])
def test_pretrained_covers_the_usual_matches(players, chips, hands):
    rules = tp.Rules.preset("match", players=players, chips=chips, hands=hands)
    assert shipped.folder("pretrained", rules).name == "match"


@pytest.mark.parametrize(
    ("rules", "name"),
    [
        (tp.Rules(blind_limit=None), "general"),
        (tp.Rules(variant="joker", pot_limit=64), "general"),
        (tp.Rules(variant="ak47", ranks=8), "general"),
        (tp.Rules(variant="ak47"), "wild"),
        (tp.Rules(variant="lowest_joker", players=7), "wild"),
        (tp.Rules(variant="ak47", pot_limit=64), "general"),
        (tp.Rules.preset("match", variant="lowest_joker"), "general"),
        (tp.Rules.preset("match", variant="muflis"), "match"),
        (tp.Rules.preset("app", players=3), "app"),
    ],
)
def test_pretrained_is_the_network_that_trained_on_such_tables(rules, name):
    assert shipped.folder("pretrained", rules).name == name


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rules",
    [
        tp.Rules(variant="joker", players=3),
        tp.Rules(variant="muflis", blind_limit=3),
        tp.Rules(pot_limit=100),
        tp.Rules(blind_limit=None, pot_limit=64),
        tp.Rules(blind_limit=None),
        tp.Rules(variant="lowest_joker", pot_limit=300, seen_can_show_blind=True),
        tp.Rules(variant="ak47"),
    ],
)
def test_pretrained_answers_for_other_house_rules_and_beats_the_best_script(rules):
    assert evaluate("pretrained", "odds", rules, deals=4000).low > 0


def test_pretrained_says_once_that_the_rules_are_new_to_it(recwarn):
    for _ in range(2):
        load("pretrained", tp.Rules(pot_limit=5000, blind_limit=9))
    (warning,) = recwarn
    assert "not trained on pot_limit=5000, blind_limit=9" in str(warning.message)


@pytest.mark.parametrize(
    "rules",
    [
        tp.Rules(blind_limit=None, pot_limit=200),
        tp.Rules(players=3, variant="lowest_joker", pot_limit=300, seen_can_show_blind=True),
        tp.Rules(players=3, blind_limit=None, pot_limit=None, chips=2000, hands=5),
    ],
)
def test_pretrained_says_once_where_it_is_weak_and_how_to_solve_that_table(rules, recwarn):
    agent = load("pretrained", rules)
    assert evaluate(agent, "odds", rules, deals=16_000 // rules.hands).low > 0
    (warning,) = recwarn
    said, command = str(warning.message).split(": run teenpatti solve ")
    assert "easy to exploit" in said
    assert parse("solve", solve.Flags, shlex.split(command)).rules("heads_up") == rules


@pytest.mark.slow
def test_shipped_agents_play_without_torch():
    code = """
import sys, teenpatti_agents as agents
agents.evaluate(agents.load("pretrained", "heads_up"), agents.load("nash"), "heads_up", deals=10)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
