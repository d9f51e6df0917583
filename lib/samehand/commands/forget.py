"""`samehand forget`: remove an account from an output folder, and keep it out."""

import argparse
import unicodedata
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.runtime.publishing import published_outputs
from samehand.runtime.run import Run
from samehand.runtime.stages import Stage
from samehand.sources.identifiers import digest
from samehand.sources.pseudonyms import stored_name
from samehand.sources.stage import OUTPUTS, without_forgotten

NAMES_ITS_FOLDER = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="DIR", help="the output folder or URI")
    parser.add_argument("accounts", metavar="ACCOUNT", nargs="+", help="a name or a pseudonym")
    parser.add_argument("--unseen", action="store_true", help="go on even if the stored posts do not have the account")


def execute(run: Run, args: argparse.Namespace) -> None:
    if not all(map(str.strip, args.accounts)):
        raise InputError("An account's name is empty.")
    earlier = _stored_posts(run)
    names = [_as_stored(run, earlier, given, unseen=args.unseen) for given in args.accounts]
    published = [name for name in OUTPUTS if name in published_outputs(run.folder)]
    for name in names:
        run.privacy.forget(name)
    if run.privacy.is_met:
        run.say(f"Already forgotten: {run.folder} holds nothing of it.")
        return
    kept = earlier and without_forgotten(run, earlier)
    run.clear(kept)
    if earlier and kept:
        run.publish(kept, *published)
        run.say(f"Posts removed: {earlier.facts['rows_kept'] - kept.facts['rows_kept']:,}.")
    run.say(
        f"All derived results in {run.folder} are deleted, and later runs there leave the account out. To get results "
        "back, run the command that made them again, such as `samehand link INPUT`. Your exports are untouched."
    )


def _stored_posts(run: Run) -> Stage | None:
    stage = run.published("ingest") or run.previous("ingest")
    # A run that was killed while it pseudonymised the folder leaves posts with real names.
    return stage if stage and stage.facts.get("pseudonymised", False) == bool(run.privacy.key) else None


def _as_stored(run: Run, stage: Stage | None, given: str, *, unseen: bool) -> str:
    """A misspelt name must not cost the results, nor leave the user believing that the account is gone."""
    forms = list(map(stored_name(run.settings.ingest), [given, unicodedata.normalize("NFC", given.strip())]))
    if listed := [name for name in forms if digest(name) in run.forgotten]:
        return listed[0]
    alike = _names_like(stage, forms) if stage else []
    if found := [name for name in forms if name in alike]:
        return found[0]
    if unseen:
        return forms[-1]
    advice = f"Did you mean {alike[0]!r}?" if alike else "Check the spelling and the folder."
    raise InputError(f"The posts stored in {run.folder} have no account {given!r}. {advice} --unseen goes on anyway.")


def _names_like(stage: Stage, names: list[str]) -> list[str]:
    """Authors first, then those who are only mentioned."""
    authors = reduce(DataFrame.union, [stage.table(name).select("account") for name in OUTPUTS if stage.has(name)])
    mentioned = stage.table("posts.parquet").select(F.explode("mentions").alias("account"))
    wanted = F.lower("account").isin([name.removeprefix("@").lower() for name in names]) | F.col("account").isin(names)
    found = (sorted(row.account for row in table.where(wanted).distinct().collect()) for table in (authors, mentioned))
    return next(filter(None, found), [])
