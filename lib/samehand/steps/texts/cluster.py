"""The stored `cluster` stage."""

import hashlib
from typing import TypedDict

import numpy as np
import pandas as pd

from samehand.authorship.clustering import cluster
from samehand.authorship.drawing import draw
from samehand.authorship.inputs.texts import paragraphs, read_text
from samehand.errors import InputError
from samehand.report.cluster_page import page
from samehand.report.plots import svg
from samehand.runtime.folder.stages import Stage
from samehand.runtime.spreadsheet import to_csv
from samehand.steps.run import Run

TABLE, PICTURE, PAGE = "clusters.csv", "clusters.svg", "clusters.html"


class ClusterFacts(TypedDict):
    paragraphs: int
    sizes: list[int]
    readings: list[dict[str, object]]


def clustered(run: Run, source: str, encoding: str | None) -> Stage[ClusterFacts]:
    """Groups the paragraphs of the text file `source`. Without an `encoding`, it is detected."""
    settings, seed, file = run.settings.cluster, run.settings.seed, run.place(source)
    parts = paragraphs(read_text(file, encoding))

    def build(stage: Stage) -> ClusterFacts:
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
        return {
            "paragraphs": len(parts),
            "sizes": np.bincount(result.clusters)[1:].tolist(),
            "readings": [
                {"kind": reading.kind, "authors": reading.authors, "support": round(reading.support, 2)}
                for reading in result.readings
            ],
        }

    digest = hashlib.sha256("\n".join(parts).encode()).hexdigest()
    return run.store.stage("cluster", 4, build, inputs=[settings, seed, digest])
