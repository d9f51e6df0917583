"""One of the linkage paper's classifiers, fitted to the model's own examples, as a further column of the links."""

from pyspark.sql import DataFrame

from samehand.classifiers.catalogue import make_classifier
from samehand.classifiers.network import NOT_INSTALLED, keras_is_installed
from samehand.classifiers.scoring import score_pairs
from samehand.errors import InputError
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import ENDS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import capped, model_inputs


def check_second_opinion(settings: LinkSettings, *, split: bool) -> None:
    if settings.second_opinion and not split:
        raise InputError("link.second_opinion learns from split accounts, and a run with --model splits none.")
    if settings.second_opinion == "neural" and not keras_is_installed():
        raise InputError(NOT_INSTALLED)


def with_second_opinion(links: DataFrame, real: DataFrame, examples: Examples, name: str, seed: int) -> DataFrame:
    """`real` has the measures. The classifier is never stored, so nothing but plain numbers is ever loaded."""
    pairs = examples.pairs[~examples.pairs["doubtful"]]
    classifier = make_classifier(name, seed).fit(model_inputs(pairs), pairs["same"])
    return links.join(score_pairs(real, {"second_opinion": classifier}, describe=capped), ENDS, "left")
