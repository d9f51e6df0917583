"""Takes accounts out of an output folder, which goes on answering meanwhile."""

import unicodedata
from collections.abc import Sequence

from samehand.errors import InputError
from samehand.record.database import RecordError
from samehand.runtime.folder.publishing import published_outputs
from samehand.runtime.progress import say
from samehand.sources.cells.identifiers import digest
from samehand.steps.erasing import clear_record
from samehand.steps.ingesting.facts import OUTPUTS
from samehand.steps.ingesting.ingest import ingest
from samehand.steps.ingesting.stored_posts import StoredPosts, stored_posts
from samehand.steps.linking.link import link
from samehand.steps.run import Run


def forget(run: Run, accounts: Sequence[str], *, unseen: bool, at_once: bool = False) -> None:
    """Forgets `accounts`, given by name or pseudonym. One that the posts lack is refused, unless `unseen`.

    The results are built anew beside the old ones and then take their place, or with `at_once`, are just deleted.
    """
    if not all(map(str.strip, accounts)):
        raise InputError("An account's name is empty.")
    if run.given.ingest.pseudonymise and run.privacy.shows_real_names:
        raise InputError("`forget` cannot pseudonymise a folder. Run `samehand link INPUT --pseudonymise` for that.")
    earlier, before = stored_posts(run), published_outputs(run.folder)
    # A run that was killed while it pseudonymised the folder leaves posts with real names.
    earlier = earlier if earlier and earlier.pseudonymised == bool(run.privacy.key) else None
    _list_as_forgotten(run, earlier, {_as_stored(run, earlier, given, unseen): given.strip() for given in accounts})
    if run.privacy.is_met:
        say(f"Already forgotten: {run.folder} holds nothing of it.")
        return
    posts_before = earlier.count() if earlier else 0
    say("The record is cleared. The results hold the account until this command has ended well.")
    is_rebuilt = bool(earlier and "score" in before.values() and not at_once) and _linked(run)
    kept = next((stage for stage in run.store.used if stage.name == "ingest"), None)
    if not is_rebuilt:
        kept = kept or (ingest(run, []) if earlier else None)
        run.outputs.stages.clear()
        run.clear(kept)
        if kept:
            run.outputs.add(kept, *(name for name in OUTPUTS if name in before and kept.has(name)))
    if kept:
        say(f"Posts removed: {posts_before - kept.facts['rows_kept']:,}.")
    if lost := sorted(before.keys() - run.outputs.stages.keys() - {"changes.csv", "changes.parquet"}):
        say(f"Deleted: {', '.join(lost)}. To get one back, run the command that made it again.")
    say(f"Later runs on {run.folder} leave the account out. Your exports and backups are untouched.")


def readmit(run: Run) -> None:
    """Lets all forgotten accounts back into the folder's later runs."""
    if not run.privacy.is_met:
        raise InputError(f"{run.folder} is still being cleared. Run the last `forget` or `link` again first.")
    run.privacy.readmit()
    say(f"{run.folder} keeps no account out any more. The next `samehand link` reads all that the exports have.")


def _list_as_forgotten(run: Run, earlier: StoredPosts | None, given: dict[str, str]) -> None:
    """Takes the accounts out of the record in one transaction. `given` has the user's spelling of each stored name."""
    privacy = run.privacy
    shown_as = earlier.display_names(set(map(digest, given))) if earlier else []
    with run.record.writing():
        for name in given:
            privacy.forget(name, given[name])
        # A bare name covers every platform, where the stored posts bear the platform's name too.
        for own in [own for own in privacy.identities.known if own.is_forgotten(privacy.forgotten)]:
            privacy.forget(own.account)
        privacy.forgotten = privacy.forgotten.spelt(*shown_as)
        clear_record(run.record, privacy)


def _linked(run: Run) -> bool:
    """Links the stored posts again. Where that cannot be done, as with too few accounts, erasure comes first."""
    try:
        link(run, [])
    except RecordError:
        raise
    except InputError as error:
        say(f"The results cannot be built again: {error}")
        return False
    return True


def _as_stored(run: Run, posts: StoredPosts | None, given: str, unseen: bool) -> str:
    """Returns an account's stored name. An unknown one is refused, or a misspelt request would seem to succeed."""
    forms = list(map(run.privacy.stored_name, [given, unicodedata.normalize("NFC", given.strip())]))
    if listed := [name for name in forms if digest(name) in run.privacy.forgotten.accounts]:
        return listed[0]
    alike = posts.names_like(forms) if posts else []
    if found := [name for name in forms if name in alike]:
        return found[0]
    if unseen or forms[-1] in {*run.record.watch.held(), *(own.account for own in run.privacy.identities.known)}:
        return forms[-1]
    if run.record.checks.naming(forms[-1]) or run.record.pushed.of(forms[-1]):
        return forms[-1]
    typed = run.privacy.key.pseudonym(given) if run.privacy.key else given
    alike = alike or [own.account for own in run.privacy.identities.known if typed in own.typed]
    advice = f"Did you mean {alike[0]!r}?" if alike else "Check the spelling and the folder."
    raise InputError(f"The posts stored in {run.folder} have no account {given!r}. {advice} --unseen goes on anyway.")
