"""`python app.py` is `ccbench serve`."""

import sys

from ccbench.cli.main import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
