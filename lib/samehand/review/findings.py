"""What `check` shows of each new account, the same on its page and on the terminal."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any

from samehand.linkage.index.stored import FEWEST_POSTS
from samehand.linkage.scoring.matches import Newcomer
from samehand.linkage.tables import MATCH_EVIDENCE, TOO_LITTLE_TO_TELL
from samehand.report.comparison import accounts_sampled, active_span, compare, evidence, identity_evidence
from samehand.report.habits import count_habits
from samehand.report.wording import Row, counted, factor, percent, weight_of_evidence
from samehand.review.checking import Answer
from samehand.review.finished_run import FinishedRun

CANDIDATES_SHOWN = 5
WORTH_A_LOOK = 0.1
"""From this probability, an account's best candidate is shown with its habits and posts."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def findings(answer: Answer, run: FinishedRun, most_detailed: int) -> list[dict[str, Any]]:
    """Returns a finding for each new account, the likeliest first. Only the first `most_detailed` compare posts."""
    shown = answer.matches.filter(answer.matches["rank"].to_numpy() <= CANDIDATES_SHOWN).to_pylist()
    listed = {account: list(own) for account, own in groupby(shown, itemgetter("account"))}
    best = {account: own[0] for account, own in listed.items() if account not in answer.too_little}
    order = sorted(
        answer.newcomers, key=lambda account: (-best[account]["probability"] if account in best else 1, account)
    )
    detailed = [
        account for account in order[:most_detailed] if account in best and best[account]["probability"] >= WORTH_A_LOOK
    ]
    samples = run.samples(*(best[account]["candidate"] for account in detailed)) if detailed else {}
    found = []
    for account in order:
        new, own = answer.newcomers[account], listed.get(account, [])
        finding: dict[str, Any] = {
            "account": account,
            "about": _about(new),
            "outcome": _outcome(own, answer),
            "common": None,
        }
        finding["candidates"] = [_candidate(match) for match in own] if account in best else []
        if account in detailed and (sample := samples.get(best[account]["candidate"])):
            finding["common"] = compare(sample, _sample(new, answer), accounts_sampled(run.facts))
            finding["known"] = ", ".join(filter(None, [counted(sample["posts"], "post"), active_span(sample)]))
        found.append(finding)
    return found


def page_context(answer: Answer, run: FinishedRun, most: int) -> dict[str, Any]:
    """Returns what a page shows of the `most` likeliest new accounts."""
    found = findings(answer, run, most)
    return {"findings": found[:most], "total": len(found), "prior_words": prior_words(answer), "notes": answer.notes}


def prior_words(answer: Answer) -> str:
    among = (
        "an earlier account"
        if answer.watched is None
        else f"one of the {counted(len(answer.watched), 'watched account')}"
    )
    share = f"{answer.prior * 100:g}%"
    return f"The probabilities assume that {share} of new accounts are {among}. Set your own share with --prior."


def _is_too_little(match: Row) -> bool:
    return (match["caution"] or "").startswith(TOO_LITTLE_TO_TELL)


def _about(new: Newcomer) -> str:
    about = f"{counted(len(new.posts), 'post')}, {counted(sum(own.words for _, own in new.posts), 'word')} of its own"
    return about + (
        f"; text that {', '.join(sorted(new.copied_from)[:3])} also posted is not counted" if new.copied_from else ""
    )


def _outcome(own: list[Row], answer: Answer) -> str:
    if not own:
        return "It is the only watched account, so there is none to compare it with."
    if own[0]["account"] in answer.too_little:
        return f"There is too little to tell. It takes {FEWEST_POSTS} posts, and a sentence or two of own words."
    nobody = "no earlier account" if answer.watched is None else "none of the watched accounts"
    return f"The chance that it is {nobody} is {percent(own[0]['probability_none'])}."


def _candidate(match: Row) -> dict[str, Any]:
    return {
        "name": match["candidate"],
        "label": TOO_LITTLE_TO_TELL if _is_too_little(match) else percent(match["probability"]),
        "weight": weight_of_evidence(match),
        "ratio": factor(match["log10_likelihood_ratio"]),
        "evidence": evidence(match, MATCH_EVIDENCE),
        "identity": identity_evidence(match),
        "caution": match["caution"] or "",
    }


def _sample(new: Newcomer, answer: Answer) -> Row:
    """What `compare` needs of its second account, as a row of the samples table has it."""
    hidden = answer.shown.text if answer.shown else str
    times = [None if post.second is None else _EPOCH + timedelta(seconds=post.second) for post, _ in new.posts]
    excerpts: list[dict[str, Any]] = [
        {"place": place, "time": time and f"{time:%Y-%m-%d %H:%M}", "thread": None}
        | {"text": hidden(post.text), "own_text": hidden(own.own_text)}
        for place, (time, (post, own)) in enumerate(zip(times, new.posts, strict=True))
    ]
    occasions = [time.date() if time else place for place, time in enumerate(times)]
    days = Counter(post.second // 86400 for post, _ in new.posts if post.second is not None)
    return {
        "account": new.account,
        "habits": [habit._asdict() for habit in count_habits([post["own_text"] for post in excerpts], occasions)],
        "excerpts": [post for post in excerpts if post["own_text"]],
        "days": [{"day": day, "posts": posts} for day, posts in sorted(days.items())],
        "contacts": [],
    }
