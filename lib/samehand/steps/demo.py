"""Runs `link` on a generated community."""

import io

from samehand.demo.community import generate
from samehand.demo.returner import with_returner
from samehand.evaluation.ranking import SURE, score_links
from samehand.linkage.tables import ENDS
from samehand.privacy.pseudonyms import stored_name
from samehand.report.wording import counted
from samehand.runtime.folder.stages import Stage
from samehand.runtime.progress import say
from samehand.runtime.spreadsheet import to_csv
from samehand.steps.linking.link import link
from samehand.steps.run import Run

_POSTS, _NEW_POSTS, _BANNED = "synthetic-posts.parquet", "new-posts.csv", "banned.txt"


def demo(run: Run, accounts: int) -> None:
    """Links a community of that many `accounts`, and says how many of its planted pairs were found."""
    posts, truth = generate(accounts, run.settings.seed)
    posts, new_posts, banned = with_returner(posts, truth)

    def build(stage: Stage) -> None:
        content = io.BytesIO()
        posts.to_parquet(content, index=False, row_group_size=100_000)
        stage.write_bytes(_POSTS, content.getvalue())
        stage.write_text("truth.csv", to_csv(truth))
        stage.write_text(_NEW_POSTS, to_csv(new_posts))
        stage.write_text(_BANNED, "".join(f"{name}\n" for name in banned))
        stage.note("these accounts and posts are synthetic, and easier to link than real ones.")

    generated = run.store.stage("demo", 2, build, inputs=[accounts, run.settings.seed])
    run.outputs.add(generated, _POSTS, "truth.csv", _NEW_POSTS, _BANNED)
    scored = link(run, [str(generated.place / _POSTS)], synthetic=True)

    links = scored.frame("links.parquet")
    truth[ENDS] = truth[ENDS].map(stored_name(run.settings.ingest))
    figures, sure = score_links(links, truth), int((links["probability"] >= SURE).sum())
    found = round(figures["recall_at_p90"] * len(truth))
    say(
        f"Of {len(truth)} planted pairs, {found} reached 90%, as did {counted(sure - found, 'false pair')}. "
        f"The true partner came first for {figures['recall_at_1']:.0%} of their accounts."
    )
