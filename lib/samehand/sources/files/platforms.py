"""Makes the names and ids of an input its platform's own."""

from collections.abc import Sequence

from samehand.errors import InputError
from samehand.sources.files.discovery import InputFile
from samehand.sources.settings import IngestSettings


def inputs_by_platform(inputs: Sequence[str], settings: IngestSettings) -> dict[str, list[str]]:
    """Returns `inputs` under their platforms' names, in order. Those that were given to none are under ""."""
    found = {name: [given for given in inputs if given in own] for name, own in settings.platforms.items()}
    found[""] = [given for given in inputs if not any(given in own for own in settings.platforms.values())]
    return {name: found[name] for name in sorted(found) if found[name]}


def check_apart(files: dict[str, list[InputFile]]) -> None:
    """Refuses a file that is among those of two platforms, as each of its accounts would be linked with itself."""
    seen: dict[str, str] = {}
    for platform, file in ((platform, file) for platform, own in files.items() for file in own):
        if (other := seen.setdefault(file.place.identity, platform)) != platform:
            raise InputError(f"{file.place} is given both as {other or 'a plain input'} and as {platform}. Keep one.")
