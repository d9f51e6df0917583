"""Takes out of a folder all results that may hold a post which has left the exports, whichever job made them."""

from collections.abc import Collection

from samehand.runtime.folder.places import Place
from samehand.runtime.folder.publishing import published_outputs
from samehand.runtime.folder.stages import PUBLISHED, STAGES, published_stages, read_json, write_json
from samehand.runtime.folder.store import FolderStore
from samehand.runtime.progress import say

_SOURCES = "sources.json"
"""By stored result, the latest ingest stage that is known to have all the posts behind it."""
_UNKNOWN, _OUTDATED = "unknown", "outdated"
_LINKER = ("ingest", "encode", "pairs", "train", "score")
_WITHOUT_EXPORTS = ("demo", "attribute", "verify", "cluster")

Result = tuple[str, str]
"""A stage's name and fingerprint. The latter is empty for outputs that have outlived `stages/`."""


def withdraw_outdated(folder: Place, store: FolderStore) -> list[Result]:
    """Withdraws the outputs that may hold a deleted post. Returns the results to discard once this run is published.

    The `encode` stage tells that a post has gone. Where the stages run one by one, the old links go on answering
    until there are new ones, so the folder remembers what is outdated from one command to the next.
    """
    published, outputs = published_stages(folder), published_outputs(folder)
    sources = _sources(folder, store, published, outputs.values())
    standing = published | {stage.name: stage.fingerprint for stage in store.used}
    needed = {*((stage.name, stage.fingerprint) for stage in store.used), *_answering(store, standing, sources)}
    outdated = [result for result, source in sources.items() if source == _OUTDATED and result not in needed]
    if gone := {name for name, known in outdated if standing.get(name, "") == known}:
        lost = sorted(name for name, origin in outputs.items() if origin in gone)
        for name in lost:
            (folder / name).remove()
        index = {
            "stages": {name: known for name, known in published.items() if name not in gone},
            "outputs": {name: origin for name, origin in outputs.items() if origin not in gone},
        }
        write_json(folder / STAGES / PUBLISHED, index)
        if lost:
            say(f"Deleted, as they may hold posts that have left the exports: {', '.join(lost)}.")
    return [(name, known) for name, known in outdated if known]


def _sources(
    folder: Place, store: FolderStore, published: dict[str, str], origins: Collection[str]
) -> dict[Result, str]:
    """Returns the source of each result, and stores it. `origins` are the stages behind the folder's outputs."""
    # A stage that runs alone goes on from the posts of the folder's pairs or links.
    if not (basis := next((stage for stage in store.used if stage.name in ("ingest", "pairs", "score")), None)):
        return {}
    file = folder / STAGES / _SOURCES
    noted = {(name, known): own for name, known, own in (read_json(file)["sources"] if file.exists() else ())}
    # What a release or `forget` has published comes from the posts that it published.
    noted = dict.fromkeys(published.items(), published.get("ingest", _UNKNOWN)) | noted
    results = {*_stored(folder), *((name, published.get(name, "")) for name in origins)}
    sources = {own: noted.get(own, _UNKNOWN) for own in results if own[0] not in _WITHOUT_EXPORTS}
    posts = basis.fingerprint if basis.name == "ingest" else sources[basis.name, basis.fingerprint]
    for stage in store.used:
        if stage.name == "encode":
            is_same = stage.fingerprint == published.get("encode")
            # The facts of a reused result tell of the run that built it.
            drops = not is_same and (stage.facts["drops_posts"] or store.timings[stage.fingerprint]["reused"])
            last = "encode" if is_same else stage.facts["compared_with"]
            whole = {posts, None if drops else sources.get((last, published.get(last, "")))}
            whole -= {_UNKNOWN, _OUTDATED}
            sources = {result: posts if source in whole else _OUTDATED for result, source in sources.items()}
    for stage in (stage for stage in store.used if stage.name not in _WITHOUT_EXPORTS):
        sources[stage.name, stage.fingerprint] = stage.fingerprint if stage.name == "ingest" else posts
    write_json(file, {"sources": sorted([*result, source] for result, source in sources.items())})
    return sources


def _stored(folder: Place) -> list[Result]:
    stages = (stage for stage in (folder / STAGES).children() if stage.is_folder() and not stage.name.startswith("."))
    return [(stage.name, result.name) for stage in stages for result in stage.children() if result.is_folder()]


def _answering(store: FolderStore, standing: dict[str, str], sources: dict[Result, str]) -> set[Result]:
    """Returns the results that the linker goes on from, and those that show the `standing` links."""
    needed = {(name, standing[name]) for name in _LINKER if name in standing}
    if sources.get(("score", links := standing.get("score", ""))) == _OUTDATED:
        basis = scored.facts.get("basis", {}) if (scored := store.stored("score", links)) else {}
        needed |= {("pairs", basis.get("pairs", "")), ("encode", basis.get("encoded", ""))}
        needed.add(("report", standing.get("report", "")))
    return needed
