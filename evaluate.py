"""The same as `teenpatti evaluate`."""

import sys

from teenpatti_agents.cli import main

if __name__ == "__main__":
    sys.exit(main(["evaluate", *sys.argv[1:]]))
