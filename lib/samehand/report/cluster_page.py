"""The page of `cluster`, which shows the text in its authors' colours."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from samehand.authorship.clustering import Clustering
from samehand.authorship.drawing import colour
from samehand.authorship.paragraphs.vocabulary import Vocabulary
from samehand.report.page import render_page


def page(paragraphs: Sequence[str], clustering: Clustering, picture: Markup) -> str:
    clusters = clustering.clusters
    words = Vocabulary(paragraphs).telling_words(clusters - 1)
    return render_page(
        "cluster.html",
        picture=picture,
        notes=clustering.notes,
        readings=clustering.readings,
        authors=[(colour(number), np.sum(clusters == number), own) for number, own in enumerate(words, 1)],
        paragraphs=[(number, colour(number), text) for number, text in zip(clusters, paragraphs, strict=True)],
    )
