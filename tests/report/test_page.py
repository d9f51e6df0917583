from dataclasses import replace
from xml.etree import ElementTree

from matplotlib.figure import Figure

from samehand.report.links_page import links_page
from samehand.report.plots import svg


def test_plot_labels_stay_text():
    labels = ["$a_$", "<script>", "مرحبا 😀"]
    figure = Figure()
    figure.subplots().bar(labels, [1, 10, 100], log=True)
    texts = [element.text for element in ElementTree.fromstring(svg(figure)).iterfind(".//{*}text")]
    assert set(labels) <= set(texts)
    assert not any("mathdefault" in text for text in texts if text)


def test_a_post_adds_no_markup(links_html):
    assert "window.hacked" in links_html
    assert "<script>window.hacked" not in links_html
    assert "<img" not in links_html


def test_a_run_without_links_or_self_check_still_has_a_page(selection, scored):
    lists = ("links", "partners", "tallies", "known", "members", "member_links")
    empty = replace(selection, groups=0, **dict.fromkeys(lists, ()))
    facts = scored.facts | {"self_check": None, "synthetic": False}
    page = links_page(empty, [], facts, [], facts | {"id": "-"})
    assert "has no self-check" in page
    assert "No three accounts" in page
    assert "Synthetic" not in page
