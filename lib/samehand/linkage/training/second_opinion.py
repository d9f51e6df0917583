"""One of the linkage paper's classifiers, fitted to the model's own examples, as a further column of the links."""

from collections.abc import Iterable

import pandas as pd

from samehand.errors import InputError
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import ENDS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import bounded, can_teach, model_inputs


def check_second_opinion(settings: LinkSettings, *, split: bool) -> None:
    if settings.second_opinion and not split:
        raise InputError("link.second_opinion learns from split accounts, and a run with --model splits none.")
    if settings.second_opinion == "neural":
        from samehand.classifiers.network import NOT_INSTALLED, keras_is_installed

        if not keras_is_installed():
            raise InputError(NOT_INSTALLED)


def second_opinion(real: Iterable[pd.DataFrame], examples: Examples, name: str, seed: int) -> pd.DataFrame:
    """Returns (account_a, account_b, second_opinion) for measured pairs. The classifier is never stored."""
    from samehand.classifiers.catalogue import make_classifier  # It takes a second to import.

    pairs = examples.pairs[examples.pairs["weight"] > 0]
    if not can_teach(pairs):
        raise InputError("link.second_opinion learns from split accounts, and too few here have enough posts to split.")
    inputs = model_inputs(pairs)
    classifier = make_classifier(name, seed).fit(inputs, pairs["same"])
    parts = (part for part in real if len(part))
    return pd.concat(
        own[ENDS].assign(second_opinion=classifier.predict_proba(bounded(own[[*inputs]]))[:, 1]) for own in parts
    )
