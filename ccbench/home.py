"""Where ccbench keeps its state."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    home = os.environ.get("CCBENCH_HOME")
    return Path(home).expanduser().absolute() if home else user_data_path("ccbench", False)
