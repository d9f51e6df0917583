"""Where downloads and built models are kept between runs."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("SAMEHAND_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "samehand"
