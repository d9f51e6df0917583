"""What `check` shows of each new account, the same on its page, at the desk and on the terminal."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any

from samehand.linkage.index import FEWEST_POSTS
from samehand.linkage.tables import MATCH_EVIDENCE, TOO_LITTLE_TO_TELL
from samehand.record.checks import Checked
from samehand.report.comparison import active_span, compare, disguise, evidence, identity_evidence
from samehand.report.habits import count_habits
from samehand.report.wording import Row, counted, factor, percent, times_likelier, weight_of_evidence
from samehand.review.checking import Answer, redacted
from samehand.review.finished_run import FinishedRun

CANDIDATES_SHOWN = 5
WORTH_A_LOOK = 0.1
"""From this probability, an account's best candidate is shown with its habits and posts."""
_PROBABLE = 0.5
_EXCERPTS = 300
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def checked_accounts(answer: Answer, most_detailed: int) -> list[Checked]:
    """Returns each new account's part of an answer, the likeliest first. The first `most_detailed` have excerpts."""
    shown = answer.matches.filter(answer.matches["rank"].to_numpy() <= CANDIDATES_SHOWN).to_pylist()
    listed = {account: list(own) for account, own in groupby(shown, itemgetter("account"))}
    best = {account: own[0]["probability"] for account, own in listed.items() if account not in answer.too_little}
    hidden = answer.shown.text if answer.shown else str
    found = []
    for place, account in enumerate(sorted(answer.newcomers, key=lambda name: (-best.get(name, -1), name))):
        new = answer.newcomers[account]
        excerpts = [
            redacted(post, answer.shown)._asdict() | {"own_text": hidden(own.own_text), "mentions": list(post.mentions)}
            for post, own in (new.posts[-_EXCERPTS:] if place < most_detailed else ())
        ]
        checked = Checked(
            account=account,
            platform=new.platform,
            posts=len(new.posts),
            words=sum(own.words for _, own in new.posts),
            excerpts=excerpts,
            matches=[{key: row[key] for key in row if key != "account"} for row in listed.get(account, ())],
            copied_from=sorted(new.copied_from),
            imitated=sorted(new.imitated),
            too_little=account in answer.too_little,
            watching=answer.watched is not None,
            is_watched=account in (answer.watched or ()),
        )
        found.append(checked)
    return found


def finding(checked: Checked) -> dict[str, Any]:
    """Returns the words for one new account and its candidates."""
    about = f"{counted(checked.posts, 'post')}, {counted(checked.words, 'word')} of its own"
    if checked.copied_from:
        about += f"; text that {', '.join(checked.copied_from[:3])} also posted is not counted"
    candidates = [] if checked.too_little else list(map(_candidate, checked.matches))
    return {"account": checked.account, "about": about, "outcome": _outcome(checked), "candidates": candidates}


def findings(answer: Answer, run: FinishedRun, most_detailed: int) -> list[dict[str, Any]]:
    """Returns a finding for each new account, the likeliest first. Only the first `most_detailed` compare posts."""
    accounts = checked_accounts(answer, most_detailed)
    best = {own.account: name for own in accounts[:most_detailed] if (name := worth_a_look(own))}
    samples = run.samples(*best.values()) if best else {}
    found = []
    for checked in accounts:
        found.append(finding(checked) | {"common": None})
        if sample := samples.get(best.get(checked.account, "")):
            found[-1]["common"] = compare(sample, sample_of(checked), run.facts["accounts_indexed"])
            found[-1]["known"] = ", ".join(filter(None, [counted(sample["posts"], "post"), active_span(sample)]))
    return found


def page_context(answer: Answer, run: FinishedRun, most: int) -> dict[str, Any]:
    """Returns what a page shows of the `most` likeliest new accounts."""
    found, prior = findings(answer, run, most), prior_words(answer.prior, answer.watched)
    return {"findings": found[:most], "total": len(found), "prior_words": prior, "notes": answer.notes}


def prior_words(prior: float, watched: Collection[str] | bool | None) -> str:
    listed = counted(len(watched), "watched account") if isinstance(watched, Collection) else "watched accounts"
    among = f"one of the {listed}" if watched else "an earlier account"
    return f"The probabilities assume that {prior * 100:g}% of new accounts are {among}."


def worth_a_look(checked: Checked) -> str | None:
    """Returns the best candidate, if it is likely enough to show."""
    best = next(iter(checked.matches), None)
    return best["candidate"] if best and not checked.too_little and best["probability"] >= WORTH_A_LOOK else None


def sample_of(checked: Checked) -> Row:
    """Returns what `compare` needs of a new account, as `Samples` would give it."""
    seconds = [post["second"] for post in checked.excerpts]
    times = [None if second is None else _EPOCH + timedelta(seconds=second) for second in seconds]
    excerpts: list[Row] = [
        post | {"place": place, "time": time and f"{time:%Y-%m-%d %H:%M}", "thread": post.get("thread")}
        for place, (time, post) in enumerate(zip(times, checked.excerpts, strict=True))
    ]
    post_days = [time.date() if time else place for place, time in enumerate(times)]
    days = Counter(second // 86400 for second in seconds if second is not None)
    hours = Counter(time.hour for time in times if time)
    return {
        "account": checked.account,
        "posts": checked.posts,
        "habits": [habit._asdict() for habit in count_habits([post["own_text"] for post in excerpts], post_days)],
        "excerpts": [post for post in excerpts if post["own_text"]] or excerpts,
        "days": [{"day": day, "posts": posts} for day, posts in sorted(days.items())],
        "hours": [hours[hour] for hour in range(24)],
        "contacts": [],
    }


def _outcome(checked: Checked) -> str:
    account, best = checked.account, next(iter(checked.matches), None)
    itself = f"{account} is itself on the watch list, and was left out of the comparison. " * checked.is_watched
    if checked.imitated:
        writers = " and ".join(f"{name}’s" for name in checked.imitated[:3])
        return f"{itself}These are {writers} posts, or copies of them. Anyone can copy, so that counts for little."
    if best is None:
        return f"{itself}There is no other account to compare it with."
    if checked.too_little:
        return f"{itself}There is too little to tell. It takes {FEWEST_POSTS} posts of a few words each, or a long one."
    nobody = (
        f"none of the {'other ' * checked.is_watched}watched accounts" if checked.watching else "no earlier account"
    )
    likely = (
        f"No {'other ' * checked.is_watched}{'watched' if checked.watching else 'earlier'} account is a likely match. "
    )
    if worth_a_look(checked):
        verb = "is probably" if best["probability"] >= _PROBABLE else "may be"
        likely = f"{account} {verb} {best['candidate']} ({percent(best['probability'])}). "
    return f"{itself}{likely}The chance that it is {nobody} is {percent(best['probability_none'])}."


def _candidate(match: Row) -> dict[str, Any]:
    is_too_little = (match["caution"] or "").startswith(TOO_LITTLE_TO_TELL)
    return {
        "name": match["candidate"],
        "label": TOO_LITTLE_TO_TELL if is_too_little else percent(match["probability"]),
        "weight": weight_of_evidence(match),
        "ratio": factor(match["log10_likelihood_ratio"]),
        "odds": times_likelier(match["log10_likelihood_ratio"]),
        "evidence": evidence(match, MATCH_EVIDENCE),
        "identity": identity_evidence(match),
        "disguise": disguise(match),
        "caution": match["caution"] or "",
    }
