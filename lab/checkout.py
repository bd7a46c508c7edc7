"""Where this checkout and its built programs are."""

import os
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
CHART = CHECKOUT / "deploy/chart"
SAMPLES = CHECKOUT / "tests/data"


def built(program: str) -> Path:
    """A program such as `sublet` or `bench/sublet-spin`, in the folder that SUBLET_BUILD names or else in build/."""
    return Path(os.environ.get("SUBLET_BUILD") or CHECKOUT / "build").absolute() / program
