"""What an old release of a dependency would get wrong without an error."""

import subprocess
import sys

import numpy as np
import pytest


@pytest.mark.skipif(
    "openblas" not in np.show_config("dicts")["Build Dependencies"]["blas"]["name"],
    reason="this NumPy was built on another BLAS",
)
def test_thread_limits_reach_numpys_blas():
    # In a process of its own, where SciPy's copy of the library cannot stand in for NumPy's.
    program = (
        "import numpy, threadpoolctl as t; t.threadpool_limits(1, 'blas');"
        "print([pool['num_threads'] for pool in t.threadpool_info()])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[1]\n"
