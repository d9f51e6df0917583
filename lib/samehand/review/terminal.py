"""What `explain` and `check` print."""

import re
from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from samehand.linkage.tables import COMPARED, LEAD
from samehand.report.comparison import active_span, compare, disguise, evidence, identity_evidence
from samehand.report.pair_view import why_not_compared
from samehand.report.typing_style import TYPING_STYLE
from samehand.report.wording import REMINDER, Row, counted, label, one_in, percent, weight_of_evidence
from samehand.review.finished_run import FinishedRun

PARTNERS_SHOWN = 10

_COLOURS = ("blue", "yellow")
_BAR_WIDTH = 10
# Control characters could rewrite the screen, and direction overrides the rest of a line.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Printout = Iterator[RenderableType]


def show(view: Printout) -> None:
    # Nothing that users wrote may be read as markup or as an emoji code.
    console = Console(markup=False, emoji=False, highlight=False)
    for block in view:
        console.print(block)


def check_view(findings: Sequence[Row], notes: Sequence[str]) -> Printout:
    for finding in findings:
        yield Text.assemble(_plain(finding["account"], "bold"), "  ", _plain(finding["about"]))
        yield finding["outcome"]
        table = _table("earlier account", ">one person?", ">odds", "strongest evidence")
        cautioned: dict[str, list[str]] = {}
        for match in finding["candidates"]:
            table.add_row(
                _plain(match["name"]), match["label"], match["ratio"], _strongest(match["evidence"], match["identity"])
            )
            cautioned.setdefault(match["caution"], []).append(match["name"])
        if table.rows:
            yield Padding(table, (0, 0, 0, 2), expand=False)
        for match in finding["candidates"]:
            if (identity := match["identity"]) and identity["shared"]:
                yield _plain(f"  Shared with {match['name']}: {'; '.join(identity['shared'])}. {identity['alone']}")
        for caution in filter(None, cautioned):
            yield _plain(f"  Caution for {', '.join(cautioned[caution])}: {caution}.", "yellow")
        if finding["common"] and (changed := finding["candidates"][0]["disguise"]):
            yield _plain(f"  {changed}")
        if finding["common"] and (habits := finding["common"]["habits"]):
            shared = "  ".join(f"“{habit['habit']}”" for habit in habits)
            yield _plain(f"  Rare habits shared with {finding['candidates'][0]['name']}: {shared}")
        yield ""
    yield from (_plain(words, "dim") for words in [*notes, REMINDER])


def account_view(run: FinishedRun, account: Row) -> Printout:
    name = account["account"]
    yield _heading(account, run.samples(name).get(name), "bold")
    yield from _alerts(run, name)
    links = run.links(name)
    if account["status"] != COMPARED and run.is_indexed(name):
        from samehand.review.any_pair import nearest_partners  # Slow to import, and most accounts are listed.

        settled = {link["partner"] for link in links}
        links += [link for link in nearest_partners(run, name) if link["partner"] not in settled]
    if group := run.group(name):
        yield _plain(f"In a group with {', '.join(group)}.")
    if not links:
        yield "No other account came close enough to be scored." if account["status"] == COMPARED else ""
        return
    table = _table("partner", ">one person?", "strongest evidence", "caution")
    for link in links[:PARTNERS_SHOWN]:
        strongest = _strongest(evidence(link), identity_evidence(link))
        table.add_row(_plain(link["partner"]), label(link), strongest, _plain(link["caution"] or ""))
    yield from _section("Likeliest partners", table)
    yield Text(f"\n{REMINDER} Add a partner's name to see the evidence.", "dim")


def pair_view(run: FinishedRun, *accounts: Row) -> Printout:
    names = [account["account"] for account in accounts]
    samples = run.samples(*names)
    for letter, account, colour in zip("AB", accounts, _COLOURS, strict=True):
        yield Text(f"{letter}  ", colour) + _heading(account, samples.get(account["account"]), f"bold {colour}")
    yield from _alerts(run, *names)
    links = [run.links(name) for name in names]
    link = next((link for link in links[0] if link["partner"] == names[1]), None)
    if link is None and all(map(run.is_indexed, names)):
        from samehand.review.any_pair import link_between

        link = link_between(run, *names)
    if link is not None:
        yield from _evidence(link, run.facts["prior"])
        yield from map(_plain, filter(None, [disguise(link)]))
    if len(samples) == 2:
        yield from _comparison(samples[names[0]], samples[names[1]], run.facts["accounts_indexed"])
    runners_up = _table("for", "partner", ">one person?")
    for letter, own in zip("AB", links, strict=True):
        for other in [other for other in own if other["partner"] not in names][:3]:
            runners_up.add_row(letter, _plain(other["partner"]), label(other))
    if runners_up.rows:
        yield from _section("Runners-up", runners_up)
    yield Text(f"\n{REMINDER}", "dim")


def _alerts(run: FinishedRun, *names: str) -> Printout:
    for alert in (alert for alert in run.record.alerts.open() if {*names} <= {*alert.pair}):
        words = f"{alert.account} may be the watched account {alert.candidate} ({percent(alert.match['probability'])})"
        yield _plain(f"Open alert: {words}. The figures below leave out that it is watched.", "bold")


def _strongest(items: Sequence[Row], identity: Row | None) -> str:
    # The baseline is what every candidate starts from, so it sets none apart.
    strongest = max(
        [*items[1:], *(identity["evidence"] if identity else ())], key=lambda item: abs(item["weight"]), default=None
    )
    return f"{strongest['words']} {strongest['factor']}" if strongest else ""


def _heading(account: Row, sample: Row | None, style: str) -> Text:
    about = [counted(account["posts"], "post"), active_span(sample) if sample else ""]
    if why := why_not_compared(account):
        about.append(f"not compared: {why}")
    return Text.assemble(_plain(account["account"], style), "  ", _plain(", ".join(filter(None, about))))


def _evidence(link: Row, prior: float) -> Printout:
    yield Text.assemble("\n", (f"One person? {label(link)}.", "bold"), f" {weight_of_evidence(link)}")
    if identity := identity_evidence(link):
        yield identity["alone"]
    if link["status"] == LEAD:
        yield f"For any two accounts the chance is {one_in(prior)}."
    if link["caution"]:
        yield _plain(f"Caution: {link['caution']}", "bold yellow")
    if items := evidence(link):
        scale = _BAR_WIDTH / max(1, *(abs(item["weight"]) for item in items))
        table = _table("", ">against", "for", ">odds")
        for item in items:
            bar = "█" * round(abs(item["weight"]) * scale)
            bars = (Text(bar, "red"), "") if item["weight"] < 0 else ("", Text(bar, "green"))
            table.add_row(item["words"], *bars, item["factor"])
        yield from _section("What spoke for and against", table)
    if identity:
        added = [f"{item['words']}  {item['factor']}" for item in identity["evidence"]]
        yield from _section("Besides the writing", *map(_plain, [*added, *(f"- {own}" for own in identity["shared"])]))


def _comparison(a: Row, b: Row, everyone: int) -> Printout:
    common = compare(a, b, everyone)
    titles = {
        "habits": "Rare habits they share (strangers share a few by chance)",
        "subjects": "Subjects they share (colleagues and friends do too)",
    }
    for kind in filter(common.get, titles):
        habits = _table(kind.removesuffix("s"), ">A's posts", ">B's posts", ">other accounts")
        for habit in common[kind]:
            written = re.sub("^ ", "␣", habit["habit"])
            habits.add_row(_plain(written), *map(str, habit["uses"]), str(max(habit["accounts"] - 2, 0)))
        yield from _section(titles[kind], habits)

    posts = _table("", "", header=False)
    for letter, own, colour in zip("AB", common["posts"], _COLOURS, strict=True):
        for post in own:
            pieces = (_plain(piece, "reverse" if habit else "") for piece, habit in post["parts"])
            posts.add_row(Text(letter, colour), Text.assemble(*pieces))
    yield from _section("In their own posts", posts)

    typing = _table("share of posts", ">A", ">B")
    for words, *shares in zip(TYPING_STYLE, a["typing"], b["typing"], strict=True):
        if any(shares):
            typing.add_row(words, *(f"{share:.0%}" for share in shares))
    yield from _section("How they type", typing)

    if timeline := common["timeline"]:
        activity = _table("", f"{timeline['first']} to {timeline['last']}", "0 to 24 h UTC")
        for letter, bars, sample, colour in zip("AB", timeline["bars"], (a, b), _COLOURS, strict=True):
            halved = [sum(bars[at : at + 2]) for at in range(0, len(bars), 2)]
            activity.add_row(letter, _sparkline(halved), _sparkline(sample["hours"]), style=colour)
        yield from _section("When they post", timeline["words"], activity)

    contacts = _table("contact", ">A's posts", ">B's posts", ">other accounts")
    for contact in common["contacts"]:
        contacts.add_row(_plain(contact["contact"]), *map(str, contact["posts"]), str(max(contact["accounts"] - 2, 0)))
    if contacts.rows:
        yield from _section("Shared contacts", contacts)
    for direction, count in zip(("A addressed B", "B addressed A"), common["addressed"], strict=True):
        if count:
            yield f"  {direction} in {counted(count, 'post')}."


def _section(title: str, *content: RenderableType) -> Printout:
    yield Text(f"\n{title}", "bold")
    yield from (Padding(block, (0, 0, 0, 2), expand=False) for block in content)


def _table(*headings: str, header: bool = True) -> Table:
    """Returns an empty table. A heading that starts with > is aligned right."""
    table = Table(box=None, pad_edge=False, header_style="dim", show_header=header)
    for heading in headings:
        table.add_column(heading.lstrip(">"), justify="right" if heading[:1] == ">" else "left", overflow="fold")
    return table


def _sparkline(counts: Sequence[int]) -> str:
    most = max(counts)
    return "".join("▁▂▃▄▅▆▇█"[7 * count // most] if count else "·" for count in counts)


def _plain(written: str, style: str = "") -> Text:
    return Text(_UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", written), style)
