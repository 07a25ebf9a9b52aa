import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from teenpatti_agents.cli import main
from teenpatti_env.checks import MissingExtra

EXAMPLES = Path(__file__).parents[2] / "examples"
# What each example needs, and the extra that brings it.
NEEDS = {
    "sb3_maskable_ppo": ("sb3_contrib", "train"),
    "sb3_recurrent_ppo": ("sb3_contrib", "train"),
    "sb3_ppo": ("stable_baselines3", "train"),
    "sb3_dqn": ("stable_baselines3", "train"),
    "torchrl_ppo": ("torchrl", "torchrl"),
    "tianshou_ppo": ("tianshou", "tianshou"),
    "openspiel_deep_cfr": ("open_spiel.python.pytorch.deep_cfr", "openspiel"),
    "jax_selfplay": ("optax", "jax"),
    "grpo": ("trl", "grpo"),
    "rllib_selfplay": ("ray.rllib", "rllib"),
}
TRAIN_NOTHING = {"language_model", "real_table", "search_player"}
RUN_ELSEWHERE = {"jax_selfplay", "rllib_selfplay", "grpo", "own_learner", *TRAIN_NOTHING}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:an illegal action", "ignore:PettingZoo in TorchRL")
@pytest.mark.parametrize("name", sorted({p.stem for p in EXAMPLES.glob("*.py")} - RUN_ELSEWHERE))
def test_an_example_trains_and_hands_its_agent_to_evaluation(name, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name, "--quick"])
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    assert "Result(opponent='random', mean=" in capsys.readouterr().out


@pytest.mark.slow
def test_the_own_learner_becomes_hard_to_exploit(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["own_learner", "--quick"])
    runpy.run_path(str(EXAMPLES / "own_learner.py"), run_name="__main__")
    before, *_, after = re.findall(r"steps: ([.\d]+)", capsys.readouterr().out)
    assert float(after) < float(before) / 4


@pytest.mark.slow
def test_the_jax_example_saves_an_agent_that_the_commands_take(here, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["jax_selfplay", "--quick"])
    runpy.run_path(str(EXAMPLES / "jax_selfplay.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert float(re.search(r"mean=([-.\d]+)", printed)[1]) > 10
    folder = re.search(r"teenpatti exploit (\S+)", printed)[1]
    assert main(["evaluate", folder, "--against", "random", "--deals", "100"]) == 0
    small = ["--players", "2", "--pot-limit", "6"]  # where it is exact, and quick
    assert main(["exploit", folder, *small]) == 0


@pytest.mark.parametrize("name", NEEDS)
def test_an_example_without_its_framework_names_the_extra(name, monkeypatch):
    module, extra = NEEDS[name]
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtra, match=f"'{extra}' extra"):
        runpy.run_path(str(EXAMPLES / f"{name}.py"))


@pytest.mark.parametrize(
    ("adapter", "module", "extra"),
    [
        ("sb3", "stable_baselines3", "train"),
        ("rllib", "ray.rllib", "rllib"),
        ("openspiel", "pyspiel", "openspiel"),
        ("jax", "jax", "jax"),
        ("pgx", "pgx", "jax"),
        ("textarena", "textarena", "textarena"),
    ],
)
def test_an_adapter_without_its_framework_names_the_extra(adapter, module, extra, monkeypatch):
    name = f"teenpatti_env.adapters.{adapter}"
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, name, raising=False)
    with pytest.raises(MissingExtra, match=f"'{extra}' extra"):
        __import__(name)


def test_importing_the_game_imports_no_framework():
    code = "import sys, teenpatti_env; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    frameworks = {"torch", "stable_baselines3", "torchrl", "tianshou", "ray", "pyspiel", "jax"}
    assert "teenpatti_env" in loaded
    assert not frameworks & set(loaded)
