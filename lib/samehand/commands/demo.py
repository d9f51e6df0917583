"""`samehand demo`: run link on a generated community with known second accounts."""

import argparse
import io

from samehand.demo.community import generate
from samehand.evaluation.ranking import ENDS, SURE, score_links
from samehand.linkage.arguments import add_link_arguments
from samehand.linkage.job import link
from samehand.runtime.run import Run
from samehand.runtime.spreadsheet import to_csv
from samehand.runtime.stages import Stage
from samehand.sources.pseudonyms import stored_name

_POSTS = "synthetic-posts.parquet"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--accounts", type=int, default=300, metavar="N", help="the community's size (default: 300)")
    add_link_arguments(parser)


def execute(run: Run, args: argparse.Namespace) -> None:
    posts, truth = generate(args.accounts, run.settings.seed)

    def build(stage: Stage) -> None:
        content = io.BytesIO()
        posts.to_parquet(content, index=False, row_group_size=100_000)
        stage.write_bytes(_POSTS, content.getvalue())
        stage.write_text("truth.csv", to_csv(truth))
        stage.note("these accounts and posts are synthetic, and easier to link than real ones.")

    generated = run.stage("demo", 1, build, inputs=[args.accounts, run.settings.seed])
    run.publish(generated, _POSTS, "truth.csv")
    scored = link(run, [str(generated.place / _POSTS)], synthetic=True)

    links = scored.table("links.parquet").select(*ENDS, "probability").toPandas()
    truth[ENDS] = truth[ENDS].map(stored_name(run.settings.ingest))
    figures, sure = score_links(links, truth), int((links["probability"] >= SURE).sum())
    found = round(figures["recall_at_p90"] * len(truth))
    run.say(
        f"Found {found} of the {len(truth)} planted pairs at 90% or more, with {sure - found} false. "
        f"The true partner came first for {figures['recall_at_1']:.0%} of them."
    )
