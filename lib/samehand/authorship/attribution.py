"""Naming the author of each unknown text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pandas as pd

from samehand.authorship.inputs.problems import Writings, check_problem, is_usable, usable_writings
from samehand.authorship.kernels.representations import Kernels, local_kernels
from samehand.authorship.passages.calibration import probabilities
from samehand.authorship.passages.comparison import PassageComparison, compare
from samehand.authorship.passages.cutting import FOLDS, in_script, known_passages, other_people, own_text
from samehand.authorship.passages.validation import Validation, cautions, validate
from samehand.authorship.settings import AttributeSettings
from samehand.authorship.whole_texts.batch import supported_share
from samehand.authorship.whole_texts.open_set import fit_threshold, margins
from samehand.authorship.whole_texts.scoring import score_whole_texts
from samehand.errors import InputError

_RANKED = 10


@dataclass(frozen=True)
class Attribution:
    """Only the default method gives probabilities and ratios. Elsewhere they are NaN."""

    table: pd.DataFrame
    """document, author ("" for none), score, margin, candidate, probability, log10_likelihood_ratio, probability_none,
    probability_other_kind. A text that cannot be compared has no score.
    """
    scores: pd.DataFrame
    """By document, a column for each author."""
    threshold: float | None
    """The margin that a name needed, if it was the margin that decided."""
    batch_share: float
    """How much of the unknown texts' mean score was removed."""
    ranking: pd.DataFrame = field(default_factory=pd.DataFrame)
    """document, rank, candidate ("" for none of them), score, probability, log10_likelihood_ratio."""
    validation: Validation | None = None
    notes: Sequence[str] = ()
    comparison: PassageComparison | None = None
    """The default method's passages and their scores, for documents that have a score. No part of the public API."""

    @property
    def profile_share(self) -> float:
        """The share that the default method gave to the `profile` method's kernel."""
        return self.comparison.profile_share if self.comparison else 0.0


def attribute(
    known: Writings,
    unknown: Mapping[str, str],
    settings: AttributeSettings | None = None,
    kernels: Kernels = local_kernels,
    *,
    background: Writings | None = None,
) -> Attribution:
    """Names the author of each unknown text. The background holds texts by people who are no candidates.

    Known texts that are empty or nearly so are ignored.
    """
    settings, background = settings or AttributeSettings(), background or {}
    check_problem(known, unknown, background, settings)
    known = usable_writings(known)
    documents = sorted(unknown)
    others = {name: texts for name, texts in usable_writings(background).items() if name not in known}
    scores, share, comparison = _compared(known, [unknown[name] for name in documents], others, settings, kernels)

    log_ratios, validation, notes = np.full(scores.shape, np.nan), None, []
    prior, by_margin = settings.prior if settings.open else 1, settings.open
    other_kind, is_compared = np.full(len(scores), np.nan), ~np.isnan(scores[:, 0])
    if comparison:
        log_ratios[is_compared], other_kind[is_compared] = comparison.log_ratios, comparison.other_kind
        by_margin = settings.open and (settings.sets_margin or comparison.calibration is None)
        notes = cautions(comparison, is_open=settings.open)
    threshold = _threshold(known, others, settings, kernels) if by_margin else None

    def is_named(scores: np.ndarray, chances: np.ndarray) -> np.ndarray:
        if threshold is not None:
            return margins(scores) > threshold
        return chances[:, :-1].max(axis=1) > settings.confidence if settings.open else np.ones(len(scores), bool)

    if comparison:
        validation = validate(comparison, prior, is_named)
    names, chances = np.array(list(known), object), probabilities(log_ratios, prior)
    table = _table(documents, names, scores, log_ratios, chances).assign(probability_other_kind=other_kind)
    table.insert(1, "author", table["candidate"].where(is_named(scores, chances), ""))
    ranking = _ranking(documents, names, scores, log_ratios, chances, with_none=settings.open)
    by_document = pd.DataFrame(scores, index=documents, columns=names)
    return Attribution(table, by_document, threshold, share, ranking, validation, notes, comparison)


def held_out_scores(
    texts: Sequence[str],
    authors: np.ndarray,
    settings: AttributeSettings,
    kernels: Kernels = local_kernels,
    background: Writings | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns texts' numbers and scores, each from a model that never saw it. An author's only text stays in."""
    groups = pd.Series(authors).groupby(authors)
    fold = np.where(groups.transform("size") > 1, groups.cumcount() % FOLDS, -1)
    if fold.max() < 0:
        raise InputError("Fitting the threshold needs an author with two texts. Add one, or unset attribute.quantile.")
    numbers, scores = [], []
    for held in range(fold.max() + 1):
        rest = pd.Series(texts)[fold != held].groupby(authors[fold != held]).agg(list).to_dict()
        numbers.append(np.flatnonzero(fold == held))
        scores.append(_compared(rest, [texts[i] for i in numbers[-1].tolist()], background or {}, settings, kernels)[0])
    stacked = np.vstack(scores)
    compared = ~np.isnan(stacked[:, 0])
    if not compared.any():
        raise InputError("The known texts have nothing in common, so no threshold can be fitted. Give longer ones.")
    return np.concatenate(numbers)[compared], stacked[compared]


def _compared(
    known: Writings, unknown: Sequence[str], background: Writings, settings: AttributeSettings, kernels: Kernels
) -> tuple[np.ndarray, float, PassageComparison | None]:
    """Returns (unknown, authors) scores, NaN for a text that cannot be compared, and the share of the mean removed."""
    scores = np.full((len(unknown), len(known)), np.nan)
    usable = [number for number, text in enumerate(unknown) if is_usable(text)]
    if not usable:
        return scores, 0.0, None
    if settings.method != "default":
        texts, authors = _flattened(known)
        scores[usable], share = score_whole_texts(texts, authors, [unknown[i] for i in usable], settings, kernels)
        return scores, share, None
    own = [[own_text(text) for text in texts] for texts in known.values()]
    asked = [own_text(unknown[number]) for number in usable]
    comparable = in_script(asked, (text for texts in own for text in texts))
    if not any(comparable):
        return scores, 0.0, None
    people = other_people(background.values(), [*own, asked])
    if len(own) + len(people) < 2:
        raise InputError("The background has only the known author, or copies of the texts. Give other people's texts.")
    comparison, share = compare(known_passages(own, people), [*compress(asked, comparable)], kernels), 0.0
    if settings.centring != "known" and sum(comparable) > 1:
        shift = comparison.scores.mean(axis=0) - comparison.scores.mean()
        share = 1.0 if settings.centring == "batch" else supported_share(comparison.scores, shift)
        shift *= share
        comparison = replace(
            comparison, scores=comparison.scores - shift, passage_scores=comparison.passage_scores - shift
        )
    scores[[*compress(usable, comparable)]] = comparison.scores
    return scores, share, comparison


def _threshold(known: Writings, background: Writings, settings: AttributeSettings, kernels: Kernels) -> float:
    if settings.quantile is None:
        return settings.threshold
    return fit_threshold(
        margins(held_out_scores(*_flattened(known), settings, kernels, background)[1]), settings.quantile
    )


def _flattened(known: Writings) -> tuple[list[str], np.ndarray]:
    return [text for texts in known.values() for text in texts], np.repeat(list(known), [*map(len, known.values())])


def _table(
    documents: Sequence[str], names: np.ndarray, scores: np.ndarray, log_ratios: np.ndarray, chances: np.ndarray
) -> pd.DataFrame:
    top = scores.max(axis=1)
    is_alone = np.sum(scores > top[:, None] - 1e-6, axis=1) == 1  # A dead heat names nobody.
    return pd.DataFrame(
        {
            "document": documents,
            "score": top,
            "margin": margins(scores),
            "candidate": np.where(is_alone, names[scores.argmax(axis=1)], ""),
            "probability": chances[:, :-1].max(axis=1),
            "log10_likelihood_ratio": log_ratios.max(axis=1) / np.log(10),
            "probability_none": chances[:, -1],
        }
    )


def _ranking(
    documents: Sequence[str],
    names: np.ndarray,
    scores: np.ndarray,
    log_ratios: np.ndarray,
    chances: np.ndarray,
    *,
    with_none: bool,
) -> pd.DataFrame:
    """Returns each scored text's best candidates. The ratio of "none of them" is against any of them."""
    rows = np.flatnonzero(~np.isnan(scores[:, 0]))[:, None]
    best = np.argsort(-scores[rows[:, 0]], axis=1, kind="stable")[:, :_RANKED]
    columns = {
        "candidate": names[best],
        "score": scores[rows, best],
        "probability": chances[rows, best],
        "log10_likelihood_ratio": log_ratios[rows, best] / np.log(10),
    }
    if with_none:
        of_none = -np.log10(np.exp(log_ratios[rows[:, 0]]).mean(axis=1, keepdims=True))
        last = (np.full(rows.shape, ""), np.full(rows.shape, np.nan), chances[rows, -1], of_none)
        columns = {name: np.hstack([values, more]) for (name, values), more in zip(columns.items(), last, strict=True)}
    width = columns["score"].shape[1]
    table = pd.DataFrame({"document": np.array(documents, object)[rows[:, 0]].repeat(width)})
    table = table.assign(**{name: values.ravel() for name, values in columns.items()})
    table = table.sort_values(["document", "probability"], ascending=[True, False], kind="stable", ignore_index=True)
    table.insert(1, "rank", np.tile(np.arange(width) + 1, len(rows)))
    return table
