import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from samehand.text import markup
from samehand.text.markup import prose

TRACEBACK = 'Traceback (most recent call last):\n  File "tea.py", line 3, in brew\n    pour(cup)\nKeyError: 7'


@pytest.mark.parametrize(
    "text",
    [
        "",
        "  so *many*  spaces , and `ticks`  ",
        "use <div> here",
        "<div> is a block",
        "<div> and </div> go together",
        "<p>Tea</p> is what I wrote",
        "it needs a <br> or a <p>, I think",
        'try `<a href="https://example.org">tea</a>`',
        "a < b && b > c &amp; so on",
        "<nick> hi",
        "<p> hi",
        "x[i] = y[b]",
        "write `[b]bold[/b]` for that",
        "[code] tags help",
        ">_<",
        ">.>",
        ">:(",
        ">o<",
        ">= 3 will do",
        ">",
        "put #include <stdio.h> first",
        "first\r\n\r\n    an indented thought\r\n",
        "put ``` around it",
        "~~~ hello ~~~",
        "tea\n~~~~~~~~\nis good",
        "![my own teapot](https://example.org/1)",
        "10:30:00 suits me",
        "2021-03-04 10:30:00 is when it broke",
        "at home (until 10:30)",
        "$ 5 is too much",
        "Warning: this is long\nbut bear with me",
        "ann: I get a KeyError: no idea why",
        "KeyError: 7, what does that mean?",
        "me = tired",
        "thanks (again);",
        "outstanding =-)",
        "print() is what you want to call(maybe)",
        "import duties are high\nreturn it tomorrow\nif you can (please)",
        "x = the number of cups that we need(roughly)",
        "lone \ud800 and \0 <b",
    ],
)
def test_chat_stays_as_typed(text: str) -> None:
    assert prose(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>One.  Two &amp; <em>three</em>.</p>\n<p>a<br>\nb</p>\n", "One.  Two & three.\n\na\nb"),
        ("<p>soft\n  wrap</p><ul>\n<li>a</li>\n<li>b</li></ul>", "soft wrap\n\na\nb"),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\nc"),
        ('<aside class="quote"><div>ann:</div><blockquote><p>x</p></blockquote></aside><p>No.</p>', ">\n\nNo."),
        ("<blockquote>a<blockquote>b</blockquote>c</blockquote>No.", ">\nNo."),
        ("<p>Try</p><pre><code>x = 1</code></pre><p>or <code>y</code></p>", "Try\n\n```\n\nor y"),
        ('<p>See</p><aside class="onebox"><h3>A title</h3></aside>', "See"),
        ('<aside class="onebox" data-onebox-src="https://example.org"><p>A title</p></aside>', "https://example.org"),
        ('<p><a class="inline-onebox" href="https://example.org">A title</a>!</p>', "https://example.org!"),
        ('<p>Look<br><div class="lightbox-wrapper"><img><span>image 3 KB</span></div>there</p>', "Look\n\nthere"),
        ('<p>Mine:<a class="attachment" href="/1">tea.zip</a> (3.5 KB)</p>', "Mine:"),
        ('<p><a class="mention">@ann</a> <img class="emoji" alt=":tea:"><img alt="shot"></p>', "@ann :tea:"),
        ('at <a href="https://example.org">https://example.org</a>', "at https://example.org"),
        ("&gt; tea is bad<p>It isn&#x27;t.", ">\n\nIt isn't."),
        ("it isn&#39;t", "it isn't"),
        ("<p>a<script>b()</script><!-- c --></p>", "a"),
        ('<p>Cut <a href="https://exa', "Cut"),
        ("<p>Cut</p><blockquote><p>in a quo", "Cut\n\n>"),
        ("<p>a\0b\ud800c</p>", "a\ufffdb\ufffdc"),
        pytest.param("<div>" * 3000 + "deep", "deep", id="deep"),
    ],
)
def test_html(text: str, expected: str) -> None:
    assert prose(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("> one\n>\n> two\n**mine**  ", ">\n**mine**  "),
        ("&gt; one\r\nmine\r\n", ">\r\nmine\r\n"),
        (">tight\n>> deep\nmine", ">\nmine"),
        ("a\n```py\n> x\n```\nb", "a\n```\nb"),
        ("a\r\n```\r\nx\r\n```\r\nb", "a\r\n```\r\nb"),
        ("````\n```\nx\n```\n````\nb", "```\nb"),
        ("~~~\nx\n~~~\nb", "```\nb"),
        ("run ```<b>``` or ```y``` now", "run ``` or ``` now"),
        ("mine: ```\nx\n```\nthanks", "mine: ```\nthanks"),
        ("```\nx\n```thanks", "```thanks"),
        ("> ```\n> x\nmine", ">\nmine"),
        ("a\n```\nnever\nclosed", "a\n```"),
        ("a ![shot|640x480](upload://1.png) b", "a  b"),
        ("[![tea.png](https://example.org/s)](https://example.org/l)", ""),
        ("[tea.zip|attachment](upload://1.zip) (3 KB) here", " here"),
    ],
)
def test_markdown(text: str, expected: str) -> None:
    assert prose(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[quote=O'Hara]a [quote]b[/quote] c[/quote]It's \"mine\"", '>\nIt\'s "mine"'),
        ('[QUOTE="ann, post:2"]\r\na\r\n[/QUOTE]\r\nmine', ">\r\nmine"),
        ("Try[code]x[/b][quote][/code] then", "Try\n```\nthen"),
        ("x[i] is [i]so[/i] [color=red]red[/color]", "x[i] is so red"),
        ("[url=https://example.org]this[/url] [url]https://example.org[/url]", "this https://example.org"),
        ("[user=3]ann[/user][img]https://example.org/1[/img]", "@ann"),
        ("[list]\n[*]a\n[/list]", "\na\n"),
        ("mine\n[quote=ann]cut o", "mine\n>"),
    ],
)
def test_bbcode(text: str, expected: str) -> None:
    assert prose(text) == expected


@pytest.mark.parametrize(
    "output",
    [
        TRACEBACK,
        f"{TRACEBACK}\n\nDuring handling of the above exception, another exception occurred:\n\n{TRACEBACK}",
        "java.io.IOException: empty\n\tat org.tea.Pot.pour(Pot.java:12)\n\t... 3 more",
        "TypeError: cup is null\n    at pour (/srv/tea.js:3:14)",
        "tea.c: In function 'main':\ntea.c:3:5: error: no cup\n    3 | pour();\n      | ^~~~",
        "tea.cpp(12): error C2065: no cup",
        "make: *** no rule",
        "npm ERR! no cup",
        "2021-03-04 10:30:00,123 INFO boiling\n2021-03-04 10:31:00,456 ERROR dry",
        "Mar  4 10:30:00 kitchen kettle[12]: on",
        "10:30:00 on\n10:30:05 warm\n10:31:00 off",
        "[   12.345678] usb 1-1: new kettle",
        "ann@kitchen:~/tea$ ls -l",
        r"C:\tea> dir",
    ],
)
def test_machine_output(output: str) -> None:
    assert prose(output) == "```"
    assert prose(f"I get\n{output}\n\n  and no tea.") == "I get\n```\n\n  and no tea."


@pytest.mark.parametrize(
    "code",
    [
        "var cups = pour(2);",
        "x <- rnorm(10) # ten of them\n# and now\nplot(x, main = 'all of the tea')",
        "import os\nfrom tea import pot\n\ndef brew(cup):\n    return cup",
        "#include <stdio.h>\nint main(void) {\n  return 0;\n}",
        "for (i = 0; i < n; i++) {\nsum += i;\n}",
        ".pot {\ncolor: red;\n}",
        "SELECT tea\nFROM pots\nWHERE hot",
    ],
)
def test_source_code_without_a_fence(code: str) -> None:
    assert prose(code) == "```"
    assert prose(f"I tried:\n{code}\n  But that makes no tea.") == "I tried:\n```\n  But that makes no tea."


def test_words_before_a_traceback_stay() -> None:
    assert prose(f"I get {TRACEBACK}\nHelp!") == "I get ```\nHelp!"


def test_traceback_in_html_has_curly_quotes_and_no_indentation() -> None:
    html = "<p>Oh:<br>\nFile “tea.py”, line 3, in brew<br>\npour(cup)<br>\nKeyError: 7<br>\nHelp!</p>"
    assert prose(html) == "Oh:\n```\nHelp!"


@pytest.mark.parametrize("opening", ["", "<p>", "[b][/b]", "```\n", "KeyError: 7\n"])
def test_deep_nesting_and_long_repetition_are_read(opening: str) -> None:
    units = ["`", " ", "\n", "> ", "a", "1", "<a ", "<b>", "</p>", "[", "[quote]", "[b='", "![a.png](", "10:30:00\n"]
    for unit in units:
        text = opening + unit * (20_000 // len(unit)) + "<[("
        assert len(prose(text)) <= len(text), unit


def test_chat_imports_no_parser() -> None:
    script = (
        f"import sys; from {markup.__name__} import prose; prose('> a\\nb: x[i] < 3');"
        "assert not {'lxml', 'markdown_it', 'bbcode'} & set(sys.modules)"
    )
    root = Path(markup.__file__).parents[markup.__name__.count(".")]
    subprocess.run([sys.executable, "-c", script], cwd=root, check=True)


PIECES = ["<p>", "</p>", "<pre>", "<br>", "<a ", "[quote]", "[/quote]", "[code]", "[/code]", "[user]", "[/user]"]
PIECES += ["```", "~~~", "> ", "&#", "\n", "\r", "\0", "\ud800", "'", " ", "tea", TRACEBACK]


@seed(14)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(st.characters(max_codepoint=0x2FFF), max_size=3)).map("".join))
def test_any_text_is_read_and_no_stand_in_is_left(text: str) -> None:
    assert not {"\ufdd0", "\ufdd1"} & set(prose(text))


@seed(14)
@settings(max_examples=100, deadline=None, database=None)
@given(st.text("abé ,.!?*_'").map("a{}z".format), st.text("abé ").map("a{}".format))
def test_every_markup_gives_the_same_words_and_marks(own: str, other: str) -> None:
    posts = [
        f"<blockquote>{other}</blockquote><div>{own}</div><pre>{other}</pre>",
        f"> {other}\n{own}\n```\n{other}\n```",
        f"[quote]{other}[/quote]{own}[code]{other}[/code]",
    ]
    assert {prose(post) for post in posts} == {f">\n{own}\n```"}
