"""From starting Python to a first step, cold and warm; and the memory of a million tables."""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from timing import use_one_core

FIRST_STEPS = {
    "tp.env": "env = tp.env(); env.reset(); env.last(); env.step(2)",
    "Tables": "tables = tp.Tables(64); tables.reset(); tables.step([2] * 64)",
    "joker": "tables = tp.Tables(64, variant='joker'); tables.reset(); tables.step([2] * 64)",
    "best_of_four": "t = tp.Tables(64, variant='best_of_four'); t.reset(); t.step([2] * 64)",
}
MEMORY = """
import resource, numpy as np
small = tp.Tables(1); small.reset(); small.step([2])
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = peak()
tables = tp.Tables(1_000_000)
turn = tables.reset()
for _ in range(3):
    turn = tables.step(np.full(1_000_000, 2))
print(f"{(peak() - before) * 1024 / 1e6:,.0f} bytes a table at the peak, two turns included")
"""


def seconds(code: str, cache: str) -> float:
    started = time.perf_counter()
    leave = "import os; os._exit(0)"  # Python's own shutdown comes after the first step
    command = [sys.executable, "-uc", f"import teenpatti_env as tp\n{code}\n{leave}"]
    subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
    return time.perf_counter() - started


def main() -> None:
    use_one_core()
    with tempfile.TemporaryDirectory() as caches:
        for name, code in FIRST_STEPS.items():
            cache = f"{caches}/{'aec' if name == 'tp.env' else 'tables'}"
            first = seconds(code, cache)
            cold = f", {first:.1f} s the very first time" if name in ("tp.env", "Tables") else ""
            print(f"{name:<13}{median(seconds(code, cache) for _ in range(5)):.2f} s{cold}")
        seconds(MEMORY, cache)


if __name__ == "__main__":
    main()
