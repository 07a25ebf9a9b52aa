"""The same as `teenpatti train`."""

import sys

from teenpatti_agents.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
