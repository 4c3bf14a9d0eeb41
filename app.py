"""`python app.py` is `ccbench serve`."""

import sys

from ccbench.cli.main import launch

if __name__ == "__main__":
    launch(["serve", *sys.argv[1:]])
