"""A cached kernel's name must change with every source that it was compiled from."""

import subprocess
import sys
from importlib import import_module

import pytest

from teenpatti_env.engine import compiling

KERNEL = """
from teenpatti_env.compiled import entry_point
from . import FACTOR, middle

@entry_point
def kernel():
    return FACTOR * middle.SIZE
"""


def printed_by(code, folder):
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


@pytest.mark.parametrize(
    "source", ["teenpatti_agents.policies.network", "teenpatti_env.engine.betting"]
)
def test_the_range_kernels_hash_changes_with_the_network_and_the_engine(source, monkeypatch):
    kernels = import_module("teenpatti_agents.ranges.expand").__name__
    hash_of, read = compiling._sources_hash.__wrapped__, compiling._source
    before = hash_of(kernels)
    monkeypatch.setattr(compiling, "_source", lambda name: read(name) + "#" * (name == source))
    assert hash_of(kernels) != before


@pytest.mark.slow
def test_a_cached_kernel_sees_a_constant_change_in_another_file(tmp_path):
    package = tmp_path / "mine"
    package.mkdir()
    (package / "kernels.py").write_text(KERNEL)
    (package / "middle.py").write_text("from .sizes import SIZE")
    for factor, size in (1, 2), (1, 3), (5, 3):
        (package / "__init__.py").write_text(f"FACTOR = {factor}")
        (package / "sizes.py").write_text(f"SIZE = {size}")
        code = "from mine.kernels import kernel; print(kernel())"
        assert printed_by(code, tmp_path) == str(factor * size)


def test_a_kernel_can_be_defined_outside_any_file(tmp_path):
    code = "from teenpatti_env.compiled import entry_point; print(entry_point(lambda: 7)())"
    assert printed_by(code, tmp_path) == "7"
