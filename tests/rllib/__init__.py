"""Run these in RLlib's own virtual environment. None of them may start Ray."""

import os

os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
