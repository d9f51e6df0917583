"""The folder of parsers: one LANGUAGE.udpipe file for each language."""

from pathlib import Path

from samehand.errors import InputError
from samehand.features.settings import FeaturesSettings
from samehand.features.syntax.parser import load_parser
from samehand.runtime.cache import cache_folder

SUFFIX = ".udpipe"


def default_folder() -> Path:
    return cache_folder() / "models"


def read_models(settings: FeaturesSettings) -> dict[str, bytes]:
    """Returns each language's model, checked. Empty if syntax is turned off, or if none was built yet."""
    if settings.syntax_words == 0:
        return {}
    files = sorted((settings.models or default_folder()).glob(f"*{SUFFIX}"))
    if settings.models and not files:
        raise InputError(
            f"features.models: {settings.models} holds no LANGUAGE{SUFFIX} file. "
            f"Fill it with `samehand models --out {settings.models}`."
        )
    models = {file.stem.lower(): file.read_bytes() for file in files}
    for file in files:
        load_parser(models[file.stem.lower()], str(file)).parse("A trial.")
    return models
