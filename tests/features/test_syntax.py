import pytest

from samehand.errors import InputError
from samehand.features.counts import AccountCounts, CountedPost
from samehand.features.measuring import Measurement, Recipe, measure_account
from samehand.features.settings import FeaturesSettings
from samehand.features.syntax.accuracy import accuracy, agreement
from samehand.features.syntax.features import RELATIONS, SYNTAX, TAGS
from samehand.features.syntax.parser import Parser
from samehand.features.syntax.sample import SentenceSample
from samehand.features.syntax.training import read_sentence
from samehand.features.syntax.trees import Node


def nodes(analysis):
    """From "word/TAG/head/relation ..."; a star marks a passive form."""
    words = [word.split("/") for word in analysis.split()]
    return [Node(tag, int(head), relation, form.endswith("*")) for form, tag, head, relation in words]


def measured(*trees):
    counts = AccountCounts({})
    for tree in trees:
        counts.trees.add(tree)
    return {feature.name: feature.measure(counts) for feature in SYNTAX}


def zero_but(**values):
    return pytest.approx({feature.name: 0 for feature in SYNTAX} | values)


def conllu(analysis):
    words = [word.split("/") for word in analysis.split()]
    lines = (f"{n}\t{form}\t_\t{tag}\t_\t_\t{head}\t{to}\t_\t_" for n, (form, tag, head, to) in enumerate(words, 1))
    return read_sentence("\n".join(lines))


def test_english_trees():
    passive = nodes(
        "It/PRON/3/nsubj:pass was/AUX/3/aux:pass eaten/VERB/0/root and/CCONJ/6/cc we/PRON/6/nsubj left/VERB/3/conj"
    )
    nested = nodes("Say/VERB/0/root cats/NOUN/5/nsubj and/CCONJ/4/cc dogs/NOUN/2/conj bite/VERB/1/ccomp")
    assert measured(passive, nested) == zero_but(
        **{"tag_pron": 2 / 11, "tag_aux": 1 / 11, "tag_verb": 4 / 11, "tag_cconj": 2 / 11, "tag_noun": 2 / 11},
        **{"relation_nsubj": 3 / 2, "relation_aux": 1 / 2, "relation_cc": 1, "relation_conj": 1},
        **{"relation_ccomp": 1 / 2, "passives": 1 / 2, "coordinate_clauses": 1 / 2, "subordinate_clauses": 1 / 2},
        **{"tree_depth": (3 + 5) / 2, "tree_width": (3 + 1) / 2, "tree_ramification": (5 / 2 + 1) / 2},
    )


def test_arabic_tree_with_a_passive_form_and_a_verbless_clause():
    tree = nodes("سُرق*/VERB/0/root و/CCONJ/4/cc هو/PRON/4/nsubj جديد/ADJ/1/conj")
    assert measured(tree) == zero_but(
        **{"tag_verb": 1 / 4, "tag_cconj": 1 / 4, "tag_pron": 1 / 4, "tag_adj": 1 / 4},
        **{"relation_cc": 1, "relation_nsubj": 1, "relation_conj": 1, "passives": 1, "coordinate_clauses": 1},
        **{"tree_depth": 3, "tree_width": 2, "tree_ramification": 3 / 2},
    )


def test_every_tag_and_relation_has_its_own_column():
    root = Node("NOUN", 0, "root")
    for tag in TAGS:
        assert measured([root._replace(tag=tag)])[f"tag_{tag.lower()}"] == 1
    for relation in RELATIONS:
        assert measured([root, Node("X", 1, f"{relation}:sub")], [root])[f"relation_{relation}"] == 1 / 2


def test_a_lone_word_has_no_ramification():
    assert measured(nodes("Hi/INTJ/0/root")) == zero_but(tag_intj=1, tree_depth=1, tree_width=1, tree_ramification=None)


def test_a_trained_model_parses_what_looks_like_a_sentence(models):
    def values(cap):
        written = ["???", "We saw the dog.", "x" * 700, "They fed the cat.", "We saw the dog."]
        posts = [(CountedPost("", ["We saw the dog", "They fed the cat"]), written)]
        return measure_account(posts, Recipe.from_settings(FeaturesSettings(models=models, syntax_words=cap)))[1]

    assert [values(300)[name] for name in ("tag_det", "relation_obj", "tree_depth")] == [1 / 5, 1, 3]
    assert values(0)["tree_depth"] is None


def test_the_sample_stops_at_the_cap_and_ignores_order():
    def parsed(sentences):
        sample, seen = SentenceSample(words=7), []
        for sentence in sentences:
            sample.add("en", [sentence])
        sample.parsed("en", seen.append)
        return seen

    sentences = [f"sentence number {number}" for number in range(3000)]
    assert len(parsed(sentences)) == 3
    assert parsed(sentences) == parsed(sentences[::-1] * 2) != sentences[:3]


@pytest.mark.parametrize("cut", [1, 6, 11])
def test_a_resumed_measurement_equals_a_whole_one_and_parses_nothing_twice(models, monkeypatch, cut):
    recipe = Recipe.from_settings(FeaturesSettings(models=models, syntax_words=30))
    texts = [f"You know we saw {'the 😀 ' * number}dog" for number in range(12)]
    posts = [(CountedPost(text, [text], time=n**3, links=n % 2), [text]) for n, text in enumerate(texts)]
    whole, parsed, parse = measure_account(posts, recipe), [], Parser.parse
    monkeypatch.setattr(Parser, "parse", lambda parser, text: parsed.append(text) or parse(parser, text))
    earlier, later = Measurement(recipe), Measurement(recipe)
    for number, post in enumerate(posts):
        (earlier if number < cut else later).add(*post)
    assert earlier.finish() != whole
    later.resume(earlier.state())
    assert later.finish() == whole
    assert len(parsed) == len(set(parsed))


def test_posts_in_another_language_are_not_parsed(models):
    posts = [(CountedPost("", ["أنا هنا"]), ["أنا هنا"]), (CountedPost("", ["I saw the cat"] * 3), ["I saw the cat."])]
    assert measure_account(posts, Recipe.from_settings(FeaturesSettings(models=models)))[1]["tag_det"] == 1 / 5


def test_agreement_matches_words_by_their_characters():
    gold = conllu("I/PRON/4/nsubj do/AUX/4/aux n't/PART/4/advmod go/VERB/0/root now/ADV/4/advmod")
    found = conllu("I/PRON/3/nsubj:pass don't/AUX/3/aux go/VERB/0/root now/ADV/1/advmod")
    assert agreement(gold, found) == {"tags": 3, "arcs": 2, "words": 9}


def test_accuracy_never_reads_the_key(models, toy_treebank):
    parser = Parser((models / "en.udpipe").read_bytes(), "toy")
    assert accuracy(parser, toy_treebank[:3], from_text=True) == (100, 100)
    assert accuracy(parser, [toy_treebank[0].replace("DET", "ADJ").replace("obj", "obl")]) == (80, 80)


def test_a_missing_or_damaged_model_is_refused(tmp_path, models):
    with pytest.raises(InputError, match="holds no LANGUAGE"):
        Recipe.from_settings(FeaturesSettings(models=tmp_path))
    for content in (b"", b"not a model", (models / "en.udpipe").read_bytes()[:2000]):
        (tmp_path / "en.udpipe").write_bytes(content)
        with pytest.raises(InputError, match="not a UDPipe 1 model"):
            Recipe.from_settings(FeaturesSettings(models=tmp_path))
