"""From the inputs that a user names, which may be files, folders or globs, to a list of files."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace, Place

WILDCARD = re.compile(r"[*?\[]")
HASHED_BYTES = 1 << 30
WHATSAPP_CHAT = re.compile(r"_chat.*\.txt")
CONVOKIT_METADATA = re.compile(r"(speakers|users|conversations|corpus|index)\.json|info\..+\.jsonl|.+\.p")


@dataclass(frozen=True)
class InputFile:
    place: Place
    size: int
    named: bool  # Named by the user, and not just found in a folder.


def discover(inputs: Sequence[str], place: Callable[[str], Place], out: Place | None = None) -> list[InputFile]:
    """Returns the files that `inputs` name, sorted and each once. The output folder `out` is never searched."""
    files: dict[str, InputFile] = {}
    for given in inputs:
        try:
            found = list(_files(given, place, out))
        except OSError as error:
            raise InputError(f"{given} cannot be read: {error.strerror}.") from None
        for file in found:
            key = file.place.identity
            if key not in files or file.named > files[key].named:
                files[key] = file
    return [files[key] for key in sorted(files)]


def versions(files: Sequence[InputFile]) -> list[tuple[str, int, float | str]]:
    """Returns what changes when a file does: its digest, or where that would be slow, its size and time."""
    hashed = sum(file.size for file in files) <= HASHED_BYTES
    return [(str(file.place), file.size, _version(file.place, hashed)) for file in files]


def _version(place: Place, hashed: bool) -> float | str:
    if not (hashed and isinstance(place, LocalPlace)):
        return place.modified()
    try:
        with place.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{place} cannot be read: {error.strerror}.") from None


def _files(given: str, place: Callable[[str], Place], out: Place | None) -> Iterator[InputFile]:
    if not given.strip():
        raise InputError("An input's name is empty.")
    exact = place(given)
    matches = [exact] if exact.exists() else _glob(given, place, out)
    if not matches:
        raise InputError(f"{given} matches no file." if WILDCARD.search(given) else f"{given} does not exist.")
    for match in matches:
        if match.is_folder():
            held = list(_walk(match, out))
            if not held and match is exact:
                raise InputError(f"The folder {given} holds no files.")
            yield from (InputFile(file, file.size(), False) for file in held)
        elif isinstance(match, LocalPlace) and not match.path.is_file():
            raise InputError(f"{given} is not a regular file. Save it to one first.")
        else:
            yield InputFile(match, match.size(), True)


def fixed_part(pattern: str) -> str:
    """Returns the folder in which a glob starts, and any other name as it is."""
    wildcard = WILDCARD.search(pattern)
    return pattern[: pattern.rfind("/", 0, wildcard.start()) + 1] or "./" if wildcard else pattern


def _glob(pattern: str, place: Callable[[str], Place], out: Place | None) -> list[Place]:
    if not WILDCARD.search(pattern):
        return []
    matches, avoided = [place(fixed_part(pattern))], out and out.uri
    for part in filter(None, pattern.removeprefix(fixed_part(pattern)).split("/")):
        if part == "**":
            matches = [folder for match in matches for folder in _folders(match)]
        else:
            listed = (match.children() if part.startswith(("_", ".")) else _visible(match) for match in matches)
            matches = [child for children in listed for child in children if fnmatchcase(child.name, part)]
        matches = [match for match in matches if match.uri != avoided]
    return matches


def _folders(folder: Place) -> Iterator[Place]:
    if folder.is_folder():
        yield folder
        for child in _visible(folder):
            if child.is_folder() and not _is_output(child):
                yield from _folders(child)


def _visible(folder: Place) -> list[Place]:
    """Lists a folder without the names that start with `.` or `_`, as Hadoop does, but for Slack's and WhatsApp's."""
    children = folder.children()
    slack = {"users.json", "channels.json"} <= {child.name for child in children}
    hidden = (".", "__MACOSX") if slack else (".", "_")
    return [child for child in children if not child.name.startswith(hidden) or WHATSAPP_CHAT.fullmatch(child.name)]


def _walk(folder: Place, out: Place | None) -> Iterator[Place]:
    if (folder / "_delta_log").exists():  # Its folder also holds the files of earlier versions.
        raise InputError(f"{folder} is a Delta table. Use --format spark --set ingest.spark_options.format=delta")
    children = {child.name: child for child in _visible(folder)}
    if "utterances.jsonl" in children:
        children = {name: child for name, child in children.items() if not CONVOKIT_METADATA.fullmatch(name)}
    elif _is_output(folder) and "posts.parquet" in children:
        children = {"posts.parquet": children["posts.parquet"]}
    for child in children.values():
        if child.is_folder():
            if not _is_output(child) and (out is None or child.uri != out.uri):
                yield from _walk(child, out)
        elif not isinstance(child, LocalPlace) or child.path.is_file():
            yield child


def _is_output(folder: Place) -> bool:
    return (folder / "stages").is_folder() and ((folder / "run.json").exists() or (folder / "spark.log").exists())
