import pytest

from samehand.text.forms import without_form
from samehand.text.own_words import own_words


@pytest.mark.parametrize(
    ("post", "answers"),
    [
        ("Operating system: win 7\nVersion:4.1\n\nIt hangs.", "win 7\n4.1\n\nIt hangs."),
        ("Hi!\r\nSystem: none\r\nExpected behaviour: joy\r\nActual behaviour: woe", "Hi!\r\nnone\r\njoy\r\nwoe"),
        ("### What happened\nwoe\n### What should\njoy\n**Steps**\nnone", "woe\n\njoy\n\nnone"),
        ("- **Browser:** mine\n- **Version**: old\nhelp", "mine\nold\nhelp"),
        ("<!-- Say what you tried.\nBe brief. -->\nnothing", "\nnothing"),
        ("系统：旧的\n版本：新的\n谢谢", "旧的\n新的\n谢谢"),
    ],
)
def test_a_form_leaves_its_answers(post, answers):
    assert without_form(post) == answers


@pytest.mark.parametrize(
    "post",
    ["Edit: solved\nthanks", "Look: it works\nbut\nNote: not twice", "Yes :)\nNo :(\nWell :D\n", "C:\\a\nD:\\b\nE:\\c"],
)
def test_a_writer_s_own_colons_stay(post):
    assert without_form(post) == post


def test_a_form_is_found_in_html_too():
    post = "<p>Operating system: mine<br>\nProgram version: old<br>\nExpected behavior: joy</p>"
    assert own_words(post, []).own_text.split() == ["mine", "old", "joy"]
