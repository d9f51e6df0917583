import numpy as np
import pandas as pd
import pytest

from samehand.authorship.attribution import attribute
from samehand.authorship.passages.evidence import Explainer, Use, traits
from samehand.authorship.settings import AttributeSettings, VerifySettings
from samehand.authorship.verification import verify
from samehand.errors import InputError

OPEN = AttributeSettings(open=True)


@pytest.fixture
def strangers(background):
    return {f"x{name}": texts[0] for name, texts in background.items()}


def test_probabilities_sum_to_one_and_follow_from_the_ratios(known, unknown, strangers):
    result = attribute(known, unknown | strangers, AttributeSettings(open=True, prior=0.2))
    table, ranking = result.table.set_index("document"), result.ranking
    assert "".join(table["author"]) == "aabbccdd"
    assert (table["probability_none"][8:] > 0.8).all()
    assert (table["log10_likelihood_ratio"][:8] > 1).all()
    np.testing.assert_allclose(ranking.groupby("document")["probability"].sum(), 1)
    none = ranking[ranking["candidate"] == ""].set_index("document")
    np.testing.assert_allclose(
        none["probability"] / (1 - none["probability"]), 4 * 10 ** none["log10_likelihood_ratio"]
    )
    pd.testing.assert_series_equal(none["probability"], table["probability_none"], check_names=False)
    assert list(ranking.query("rank == 1")["candidate"]) == list(table["author"])


def test_a_name_needs_the_confidence_asked_for_or_the_margin_set(known, unknown):
    chances = attribute(known, unknown, OPEN).table["probability"]
    bar = float(chances.median())
    result = attribute(known, unknown, AttributeSettings(open=True, confidence=bar))
    assert list(result.table["author"] != "") == list(chances > bar)
    assert result.threshold is None
    assert attribute(known, unknown, AttributeSettings(open=True, threshold=0.3333)).threshold == 0.3333


def test_each_text_is_judged_alone_however_many_are_compared_at_once(known, unknown, strangers, monkeypatch):
    together = attribute(known, unknown | strangers, OPEN).table
    pd.testing.assert_frame_equal(together[:1], attribute(known, {"a1.txt": unknown["a1.txt"]}, OPEN).table, atol=1e-6)
    monkeypatch.setattr("samehand.authorship.passages.comparison._CELLS_AT_ONCE", 400)
    pd.testing.assert_frame_equal(attribute(known, unknown | strangers, OPEN).table, together, atol=1e-6)


def test_no_name_is_sure_for_a_text_in_a_genre_that_few_known_texts_have(writers):
    def verse(name):
        return " ".join(f"{writers[name].write(3).title()[:-1]}, O!" for _ in range(35))

    known = {name: [writers[name].write(150) for _ in range(6)] for name in "abcdef"}
    known["a"][:2], known["e"][:2] = ([verse(name), verse(name)] for name in "ae")
    table = attribute(known, {"prose": writers["b"].write(150), "verse": verse("b")}).table
    assert list(table["probability"] > 0.9) == list(table["probability_other_kind"] < 0.1) == [True, False]


def test_a_few_known_texts_never_make_a_name_nearly_certain(known, unknown):
    assert 0.9 < attribute(known, unknown).table["probability"].max() < 0.96


def test_many_texts_by_one_known_author_are_not_held_against_each_other(known, writers, strangers):
    batch = {f"b{number}": writers["b"].write(120) for number in range(12)}
    assert "".join(attribute(known, batch | strangers, OPEN).table["author"]) == "b" * 12


def test_one_candidate_against_a_background(known, unknown, background):
    result = attribute({"a": known["a"]}, unknown, OPEN, background=background)
    assert list(result.table["author"]) == ["a", "a", *[""] * 6]
    assert not result.notes
    with pytest.raises(InputError, match="other people's texts"):
        attribute({"a": known["a"]}, unknown, OPEN, background={"copy": known["a"]})


def test_a_background_is_cleared_of_the_known_authors_and_the_texts_in_question(known, unknown, background):
    tainted = background | {"a": known["b"], "copies": [known["c"][0], unknown["a1.txt"]]}
    tables = (attribute(known, unknown, OPEN, background=people).table for people in (background, tainted))
    pd.testing.assert_frame_equal(*tables)


def test_too_little_to_calibrate_on_is_said(known, unknown, writers):
    assert "4 people are too few" in attribute(known, unknown, OPEN).notes[0]
    assert not attribute(known, unknown).notes
    assert (
        "one known text an author" in attribute({name: [writers[name].write(900)] for name in "ab"}, unknown).notes[0]
    )
    tiny = attribute({name: [writers[name].write(40)] for name in "abc"}, unknown, OPEN)
    assert "no probabilities" in tiny.notes[0]
    assert (tiny.table["probability"].isna().all(), tiny.threshold, tiny.validation) == (True, 0.3333, None)


def test_cross_validation_tells_real_authors_from_names_dealt_at_random(writers, unknown):
    real = {name: [writer.write(120) for _ in range(6)] for name, writer in writers.items()}
    dealt = dict(zip(real, zip(*real.values(), strict=True), strict=True))
    good, bad = (attribute(known, unknown, OPEN) for known in (real, dealt))
    assert good.validation["first"] == good.validation["named_right"] == good.validation["held_out"] >= 30
    assert good.validation["strangers_named"] < 0.1 * good.validation["strangers"]
    assert bad.validation["first"] < 0.4 * bad.validation["held_out"]
    assert bad.table["probability"].max() < 0.5


def test_the_papers_method_gives_no_probabilities_and_takes_no_background(known, unknown, background):
    paper = AttributeSettings(method="paper", open=True)
    result = attribute(known, unknown, paper)
    assert (result.threshold, result.table["probability"].isna().all()) == (0.3333, True)
    with pytest.raises(InputError, match="takes no --background"):
        attribute(known, unknown, paper, background=background)


@pytest.mark.parametrize("text", ["aaaaaaaa", "!!! ??? ...", "same text. " * 200])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_known_texts_without_any_variety_name_nobody(text):
    table = attribute(dict.fromkeys("abc", (text, text)), {"x": text, "y": "something else"}, OPEN).table
    assert list(table["author"]) == ["", ""]


def test_the_evidence_finds_planted_habits_and_a_foreign_passage(known, writers):
    known = {name: [text.replace(" lofo ", f" lofo{' ;' * (name == 'a')} ") for text in known[name]] for name in known}
    own, foreign = (
        writers["a"].write(450).replace(" lofo ", " lofo ; "),
        writers["b"].write(200),
    )
    comparison = attribute(known, {"x": f"{own} {foreign}"}).comparison
    pro, contra = Explainer(comparison).explain(0, 0)
    habit = next(habit for habit in pro.habits if " ;" in habit.trait)
    own_passages = [
        text for text, author in zip(comparison.known.texts, comparison.known.authors, strict=True) if not author
    ]
    assert habit.candidate == Use(sum(habit.trait in traits(text) for text in own_passages), len(own_passages))
    assert habit.others.having == 0
    assert any(habit.trait in foreign and habit.candidate.having == 0 < habit.others.having for habit in contra.habits)
    assert (pro.passages[0].text in own, contra.passages[0].text in f"{foreign} ¶") == (True, True)


def test_verify_with_a_background(known, unknown, background):
    same, *others = (verify(known["a"], unknown[f"{name}1.txt"], background) for name in "abcd")
    assert same.probability > 0.9
    assert max(other.probability for other in others) < 0.25
    assert (same.calibrated, same.impostors, same.impostors_ahead) == (True, len(background), 0)
    swapped = verify(unknown["a1.txt"], known["a"], background, VerifySettings(prior=0.01))
    assert swapped.log10_likelihood_ratio == pytest.approx(same.log10_likelihood_ratio)
    assert swapped.probability / (1 - swapped.probability) == pytest.approx(10**same.log10_likelihood_ratio / 99)


def test_a_candidate_whom_another_person_outscores_is_no_sure_answer(writers, background):
    def related(name):
        """A writer who shares most of their words with the others of a family."""
        return f"{writers['a'].write(200)} {writers[name].write(100)}"

    known, text = [related("b"), related("b")], related("c")
    without_kin = attribute({"b": known}, {"x": text}, OPEN, background=background).table["probability"].item()
    background["kin"] = [related("c"), related("c")]
    result = attribute({"b": known}, {"x": text}, OPEN, background=background)
    assert result.comparison.rivals.item() == 1
    assert without_kin > 0.9
    assert 10 ** result.table["log10_likelihood_ratio"].item() == pytest.approx(0.15 * 8)
    assert verify(known, text, background).probability < 0.6


def test_verify_without_a_background_is_modest_and_says_so(known, unknown):
    same = verify(known["a"], unknown["a1.txt"])
    other = verify(known["a"], unknown["b1.txt"].replace("o ", "o!! ").title())
    assert 1 >= same.log10_likelihood_ratio > 0 > other.log10_likelihood_ratio >= -1
    assert (same.calibrated, "rule of thumb" in same.notes[0]) == (False, True)
    assert verify(unknown["a1.txt"], known["a"]).probability == pytest.approx(same.probability)


@pytest.mark.parametrize(
    ("b", "people", "cause"),
    [
        (" ", 0, "B is empty"),
        ("Far too short.", 0, "each side needs 300 characters"),
        ("完全に別の言葉で書かれた文章です" * 40, 0, "different scripts"),
        ("Long enough with a background.", 1, "2 other people or more"),
    ],
)
def test_verify_refusals(known, background, b, people, cause):
    with pytest.raises(InputError, match=cause):
        verify(known["a"], b, dict(list(background.items())[:people]))
