"""One printable page on one pair, which can be handed to an appeal since it names no third account."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import pyarrow.compute as pc

from samehand.privacy.local_names import LocalNames
from samehand.record.checks import Check
from samehand.record.decisions import Pair
from samehand.report.comparison import marked
from samehand.report.page import render_page
from samehand.report.wording import Row
from samehand.review.finished_run import FinishedRun
from samehand.review.pairs import Pairs
from samehand.review.standing import told
from samehand.review.third_parties import STAND_IN, ThirdParties
from samehand.text.markup import readable

_POST = ("account", "time", "text", "mentions", "post_id", "url")
_OPENING = 40

Sources = dict[tuple[str, int], Row]
"""By account and an excerpt's place, the stored post."""


def case_file(run: FinishedRun, pairs: Pairs, pair: Pair, check: Check | None = None) -> str:
    check, standing = pairs.check_of(pair, check), pairs.standing()
    names, samples = LocalNames(run.ingested), pairs.samples(pair, check)
    sources, decisions = _sources(names, samples), told(standing.histories.get(pair, ()))
    excerpts = [excerpt for sample in samples.values() for excerpt in sample["excerpts"]]
    others = {*run.names, *(contact["contact"] for sample in samples.values() for contact in sample["contacts"])}
    others.update(name for post in (*sources.values(), *excerpts) for name in post.get("mentions") or ())
    others.update(own.account for own in (check.accounts if check else ()))
    third = ThirdParties(pair, others, names, _texts(samples, sources, decisions), run.identities())
    unnamed = {name: _without_named_habits(sample, third) for name, sample in samples.items()}
    view = pairs.view(pair, standing, check, unnamed)
    for part in filter(None, [view, view["alert"]]):
        part["cautions"] = list(map(third.hidden, part["cautions"]))
    view["accounts"] = [account | {"group": None, "partners": []} for account in view["accounts"]]
    if common := view["common"]:
        common["contacts"] = [contact | {"contact": STAND_IN} for contact in common["contacts"]]
        common["posts"] = [
            [_excerpt(post, samples[account["name"]], sources, third) for post in posts]
            for account, posts in zip(view["accounts"], common["posts"], strict=True)
        ]
    return render_page(
        "case.html",
        pair=view,
        decided=standing.decided.get(pair),
        decisions=_without_names(decisions, third),
        wrong=wrong_in_a_hundred(
            None if view["alert"] else run.facts["self_check"], (view["alert"] or view)["probability"]
        ),
        facts=run.facts,
        run=run.stamp,
        now=datetime.now(UTC).isoformat(),
        stand_in=STAND_IN,
    )


def file_name(pair: Pair) -> str:
    return "case-{}-{}.html".format(*(re.sub(r"\W+", "_", name)[:24] for name in pair))


def wrong_in_a_hundred(self_check: Row | None, probability: float | None) -> int | None:
    """Returns how many of 100 pairs with this probability to expect to be false, and never none or all.

    It is what the probability says, and more by as much as the self-check's nearest band promised too much.
    """
    if probability is None:
        return None

    def log_odds(chance: float) -> float:
        return math.log((chance + 1e-4) / (1 - chance + 1e-4))

    bands = self_check["reliability"] if self_check else ()
    band = min(bands, key=lambda band: abs(log_odds(band["predicted"]) - log_odds(probability)), default=None)
    excess = max(band["predicted"] - band["observed"], 0) if band else 0
    return min(max(100 - math.floor(100 * (probability - excess) + 1e-9), 1), 99)


def _sources(names: LocalNames, samples: dict[str, Row]) -> Sources:
    """Finds the post behind each excerpt by its writer, minute and text, since an excerpt has no id."""
    wanted: dict[tuple, list[Row]] = {}
    for account, sample in samples.items():
        for excerpt in sample["excerpts"]:
            wanted.setdefault((account, excerpt["time"], excerpt["text"][:_OPENING]), []).append(excerpt)
    found: Sources = {}
    for post in _posts_by(names, list(samples)):
        minute = post["time"] and f"{post['time']:%Y-%m-%d %H:%M}"
        for excerpt in wanted.get((post["account"], minute, post["text"][:_OPENING]), ()):
            key = post["account"], excerpt["place"]
            if post["text"] == excerpt["text"] or (key not in found and post["text"].startswith(excerpt["text"])):
                found[key] = post
    return found


def _posts_by(names: LocalNames, accounts: list[str]) -> Iterator[Row]:
    for table in names.posts() if accounts else ():
        columns = [name for name in _POST if name in table.schema.names]
        for batch in table.to_batches(columns=columns, filter=pc.field("account").isin(accounts)):
            yield from batch.to_pylist()


def _texts(samples: dict[str, Row], sources: Sources, decisions: Sequence[Row]) -> Iterator[str]:
    for sample in samples.values():
        yield from (f"{excerpt['text']} {excerpt['thread']}" for excerpt in sample["excerpts"])
    yield from (f"{post['post_id']} {post.get('url')}" for post in sources.values())
    yield from (decision["note"] for decision in decisions)


def _without_named_habits(sample: Row, third: ThirdParties) -> Row:
    return {**sample, "habits": [habit for habit in sample["habits"] if not third.are_in(habit["habit"])]}


def _excerpt(shown: Row, sample: Row, sources: Sources, third: ThirdParties) -> dict[str, Any]:
    """Returns an excerpt without third parties. They are hidden before the cut, as half a name would be missed."""
    excerpt = next(excerpt for excerpt in sample["excerpts"] if excerpt["place"] == shown["place"])
    post = sources.get((sample["account"], shown["place"]), excerpt)
    text = third.hidden(readable(post["text"]), post.get("mentions") or ())
    url = post.get("url")
    return {
        "time": shown["time"],
        "thread": shown["thread"] and third.label(shown["thread"]),
        "post_id": third.hidden(post.get("post_id", "")),
        "url": None if not url or third.are_in(url) else url,
        "parts": marked(text, {habit for _, habit in shown["parts"] if habit}),
    }


def _without_names(decisions: Sequence[Row], third: ThirdParties) -> list[Row]:
    """Returns the decisions without third parties' names, also where a reviewer goes by an account's name."""
    named = dict.fromkeys(decision["reviewer"] for decision in decisions)
    shown = {name: f"reviewer {number}" if third.are_in(name) else name for number, name in enumerate(named, 1)}
    return [{**row, "reviewer": shown[row["reviewer"]], "note": third.hidden(row["note"])} for row in decisions]
