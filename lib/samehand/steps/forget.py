"""Takes accounts out of an output folder."""

import unicodedata
from collections.abc import Sequence
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.runtime.folder.publishing import published_outputs
from samehand.runtime.folder.stages import Stage
from samehand.runtime.progress import say
from samehand.sources.cells.identifiers import digest
from samehand.steps.ingesting.ingest import OUTPUTS, Ingested, completed, without_forgotten
from samehand.steps.run import Run


def forget(run: Run, accounts: Sequence[str], *, unseen: bool) -> None:
    """Forgets `accounts`, given by name or pseudonym. One that the posts lack is refused, unless `unseen`."""
    if not all(map(str.strip, accounts)):
        raise InputError("An account's name is empty.")
    earlier = _stored_posts(run)
    names = [_as_stored(run, earlier, given, unseen=unseen) for given in accounts]
    published = [name for name in OUTPUTS if name in published_outputs(run.folder)]
    for name, given in zip(names, accounts, strict=True):
        run.privacy.forget(name, given.strip())
    # A bare name covers every platform, where the stored posts bear the platform's name too.
    for own in [own for own in run.privacy.identities.known if own.is_forgotten(run.privacy.forgotten)]:
        run.privacy.forget(own.account)
    if run.privacy.is_met:
        say(f"Already forgotten: {run.folder} holds nothing of it.")
        return
    kept = earlier and without_forgotten(run, earlier)
    run.clear(kept)
    if earlier and kept:
        run.outputs.add(kept, *published)
        say(f"Posts removed: {earlier.facts['rows_kept'] - kept.facts['rows_kept']:,}.")
    say(
        f"All derived results in {run.folder} are deleted, and later runs there leave the account out. To get results "
        "back, run the command that made them again, such as `samehand link INPUT`. Your exports are untouched."
    )


def _stored_posts(run: Run) -> Ingested | None:
    stage = run.store.published("ingest") or run.store.previous("ingest")
    # A run that was killed while it pseudonymised the folder leaves posts with real names.
    is_usable = stage and stage.facts.get("pseudonymised", False) == bool(run.privacy.key)
    return completed(run, stage) if stage and is_usable else None


def _as_stored(run: Run, stage: Ingested | None, given: str, *, unseen: bool) -> str:
    """A misspelt name must not cost the results, nor leave the user believing that the account is gone."""
    forms = list(map(run.privacy.stored_name, [given, unicodedata.normalize("NFC", given.strip())]))
    if listed := [name for name in forms if digest(name) in run.privacy.forgotten.accounts]:
        return listed[0]
    alike = _names_like(stage, forms) if stage else []
    if found := [name for name in forms if name in alike]:
        return found[0]
    if unseen or any(own.account == forms[-1] for own in run.privacy.identities.known):
        return forms[-1]
    typed = run.privacy.key.pseudonym(given) if run.privacy.key else given
    alike = alike or [own.account for own in run.privacy.identities.known if typed in own.typed]
    advice = f"Did you mean {alike[0]!r}?" if alike else "Check the spelling and the folder."
    raise InputError(f"The posts stored in {run.folder} have no account {given!r}. {advice} --unseen goes on anyway.")


def _names_like(stage: Stage, names: list[str]) -> list[str]:
    """Authors first, then those who are only mentioned."""
    authors = reduce(DataFrame.union, [stage.table(name).select("account") for name in OUTPUTS if stage.has(name)])
    mentioned = stage.table("posts.parquet").select(F.explode("mentions").alias("account"))
    wanted = F.lower("account").isin([name.removeprefix("@").lower() for name in names]) | F.col("account").isin(names)
    found = (sorted(row.account for row in table.where(wanted).distinct().collect()) for table in (authors, mentioned))
    return next(filter(None, found), [])
