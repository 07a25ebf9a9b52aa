import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import teenpatti_env as tp
from teenpatti_agents import load
from teenpatti_agents.cli import main
from teenpatti_agents.solver import exploitability, solve

DATA = Path(__file__).parents[1] / "data"
TINY = tp.Rules(players=2, pot_limit=6, ranks=3)


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(DATA / "run_v1", tmp_path / "run")


def test_a_version_1_network_plays_as_it_did():
    turn = tp.Tables(1, seed=0).reset()
    probabilities = load(DATA / "run_v1").probabilities(turn.observation, turn.action_mask)
    assert probabilities[0] == pytest.approx(
        [0.24819, 0.25004, 0.25194, 0.24984, 0.0, 0.0, 0.0, 0.0], abs=1e-5
    )


def test_a_version_2_network_plays_as_it_did():
    tables = tp.Tables(1, seed=0)
    tables.reset()
    turn = tables.step([tp.Action.LOOK])
    probabilities = load(DATA / "run_v2").probabilities(turn.observation, turn.action_mask)
    assert probabilities[0] == pytest.approx([0.3333, 0, 0.33321, 0.33349, 0, 0, 0, 0], abs=1e-5)


def test_a_version_1_solution_plays_as_it_did_and_can_be_carried_on(tmp_path):
    stored = json.loads((DATA / "solution_v1" / "agent.json").read_text())
    found = exploitability(load(DATA / "solution_v1"), TINY)
    assert found == pytest.approx(stored["exploitability"], abs=1e-6)
    folder, seen = shutil.copytree(DATA / "solution_v1", tmp_path / "solution"), []
    solution = solve(TINY, found / 10, folder, report=lambda share, note: seen.append(note))
    assert seen[0].startswith(f"iteration {stored['iterations']} ")
    assert solution.exploitability <= found / 10


def test_a_sampled_solution_plays_as_it_did_and_can_be_carried_on(tmp_path):
    rules, folder = tp.Rules(players=3, pot_limit=6, ranks=3), DATA / "solution_v2"
    found = exploitability(load(folder), rules)
    assert found == pytest.approx(0.031977, abs=1e-5)
    solution = solve(rules, out=shutil.copytree(folder, tmp_path / "s"), steps=200_000, threads=1)
    assert solution.iterations > json.loads((folder / "agent.json").read_text())["iterations"]
    assert exploitability(solution.agent, rules) < found


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-5] ^= 1
    path.write_bytes(content)


def edit(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("agent.safetensors", Path.unlink, "missing"),
        ("agent.safetensors", lambda path: path.write_bytes(path.read_bytes()[:200]), "damaged"),
        ("agent.safetensors", lambda path: path.write_bytes(b""), "damaged"),
        ("agent.safetensors", flip_a_bit, "checksum"),
        ("agent.json", Path.unlink, "missing"),
        ("agent.json", lambda path: path.write_text("{"), "damaged"),
        ("agent.json", lambda path: path.write_text("[]"), "not a teenpatti agent"),
        ("agent.json", edit(version=99), "version 99"),
        ("agent.json", edit(observation_version=99), "observation version 99"),
        ("agent.json", edit(rules={"players": 9}), "players"),
        ("agent.json", edit(kind=[]), "kind"),
        ("agent.json", edit(settings=None), "damaged"),
    ],
)
def test_a_damaged_agent_is_one_line_that_names_the_file(run, file, damage, cause, capsys):
    damage(run / file)
    assert main(["evaluate", str(run)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert file in line
    assert cause in line


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"texbook.*textbook"):
        load("texbook")


def test_a_network_answers_each_row_on_its_own():
    tables, agent = tp.Tables(3000, seed=0), load(DATA / "run_v1")
    tables.reset()
    turn = tables.step(np.full(3000, tp.Action.LOOK))
    together = agent.probabilities(turn.observation, turn.action_mask)
    alone = agent.probabilities(turn.observation[-1:], turn.action_mask[-1:])
    assert together[-1] == pytest.approx(alone[0], abs=1e-6)
