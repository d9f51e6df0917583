"""The labels of a form that a post was written in, such as a forum's template for reporting a fault."""

import regex

# "Operating system:", "### Expected behaviour" and "**Steps to reproduce**", each at the start of a line.
_LABEL = regex.compile(
    r"^[ \t]*+(?:"
    r"(?:[-*] )?\*{0,2}+[\p{Lu}\p{Lo}][\p{L}\p{M}/'-]*+(?: [\p{L}\p{M}/'()-]++){0,4}+\*{0,2}+"
    r" ?[:：](?![/\\]|[-)(DPp](?!\w))\*{0,2}+"
    r"|\#{1,6} [^\n]{1,60}+$"
    r"|\*\*[^*\n]{1,60}+\*\*:?\r?$"
    r")[ \t]*+",
    regex.MULTILINE,
)
_INSTRUCTION = regex.compile(r"^[ \t]*+<!--(?:(?!<!--)(?s:.))*?-->", regex.MULTILINE)
_FEWEST_LABELS = 3
_FEWEST_AT_TOP = 2


def without_form(text: str) -> str:
    """Drops a form's labels and hidden instructions, and keeps the answers. A stray label is the writer's own."""
    if "\n" not in text:
        return text
    if "<!--" in text:
        text = _INSTRUCTION.sub("", text)
    answers, labels = _LABEL.subn("", text)
    opens_with_form = labels >= _FEWEST_AT_TOP and all(map(_LABEL.match, text.split("\n", _FEWEST_AT_TOP)[:-1]))
    return answers.strip() if labels >= _FEWEST_LABELS or opens_with_form else text
