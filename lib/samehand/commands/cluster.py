"""`samehand cluster`: groups a text's paragraphs by author."""

import argparse
import hashlib
from typing import get_args

import numpy as np
import pandas as pd

from samehand.authorship.clustering import cluster
from samehand.authorship.drawing import draw, page
from samehand.authorship.settings import ClusterMethod, ClusterMode
from samehand.authorship.texts import paragraphs, read_text
from samehand.errors import InputError
from samehand.report.plots import svg
from samehand.runtime.run import Run
from samehand.runtime.spreadsheet import to_csv
from samehand.runtime.stages import Stage

TABLE, PICTURE, PAGE = "clusters.csv", "clusters.svg", "clusters.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="TEXT_FILE", action="append", help="blank lines part its paragraphs")
    parser.add_argument("--authors", dest="cluster.authors", metavar="N", type=int, help="(default: estimated)")
    parser.add_argument(
        "--mode", dest="cluster.mode", choices=get_args(ClusterMode), help="authors in any order, or one intruding run"
    )
    parser.add_argument("--method", dest="cluster.method", choices=get_args(ClusterMethod), help="ours or the paper's")
    parser.add_argument("--encoding", help="of the file (default: detected)")


def execute(run: Run, args: argparse.Namespace) -> None:
    settings, seed, file = run.settings.cluster, run.settings.seed, run.place(args.inputs[0])
    parts = paragraphs(read_text(file, args.encoding))

    def build(stage: Stage) -> None:
        try:
            result = cluster(parts, settings, seed)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        for note in result.notes:
            stage.note(note)
        picture = svg(draw(result))
        stage.write_text(
            TABLE, to_csv(pd.DataFrame({"paragraph": range(1, len(parts) + 1), "cluster": result.clusters}))
        )
        stage.write_text(PICTURE, picture)
        stage.write_text(PAGE, page(parts, result, picture))
        stage.facts |= {
            "paragraphs": len(parts),
            "sizes": np.bincount(result.clusters)[1:],
            "readings": [
                {"kind": reading.kind, "authors": reading.authors, "support": round(reading.support, 2)}
                for reading in result.readings
            ],
        }

    digest = hashlib.sha256("\n".join(parts).encode()).hexdigest()
    stage = run.stage("cluster", 2, build, inputs=[settings, seed, digest])
    run.publish(stage, TABLE, PICTURE, PAGE)
    sizes = ", ".join(f"{size:,}" for size in stage.facts["sizes"])
    run.say(f"Paragraphs in each author's cluster: {sizes}. See {run.folder / PAGE} and {TABLE} beside it.")
