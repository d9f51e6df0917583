"""Tells lines of source code from prose, where no fence marks them. In doubt, a line is prose."""

import re

_NAME = r"[A-Za-z_$.@][\w.$:>@-]*+"
_TARGET = rf"{_NAME}(?:\[[^=]{{0,80}}?\]++|\([^=()]{{0,80}}\)|\.\w++)*+"
_DECLARED = r"(?:(?:var|let|const|my|auto|int|float|double|char|bool|long|static|final|public|private|String)\ \*?)"
_ASSIGNMENT = rf"{_DECLARED}*+{_TARGET}(?:,\ ?\w++)*+\ *+(?:<<?-|[-+*/:|]?=(?!-?[=>)(DP]++\s*$))\ *+[^\s=]"

_CODE = re.compile(
    rf"""\s*+(?:
        (?:{_ASSIGNMENT}|(?:return\ |await\ |new\ )?{_NAME}\() (?:.*(?:[\w"'\])}}]\)|\w\(\)|[\w"'\])}}];|\{{)|\);?)\s*+$
      | (?:\}}\ *)?(?:if|else\ if|for|foreach|while|switch|catch|function)\ *+[\w$]*+\ *+\(.*(?:\{{|\);)\s*+$
      | (?:def|class)\ \w++(?:\(.*\))?(?:\ ->\ .+)?:\s*+$ | \#\ ?include\ *+[<"]\S++\s*+$
      | (?:public|private|static|void|int|func|fn)\ [^()]{{0,80}}\w\(.*\{{\s*+$
      | from\ [\w.]++\ import\ [\w*]++(?:,\ ?\w++|\ as\ \w++)*+\s*+$ | import\ [\w.]++(?:\ as\ \w++|;)\s*+$
      | {_TARGET}\ *+<-\ *+\S
    )""",
    re.VERBOSE,
)
_MAYBE_CODE = re.compile(
    rf"""\s*+(?:
        {_ASSIGNMENT} | {_NAME}\( | [\])}}{{]++[;,]?\s*+$ | \}}?\ ?(?:else|try|finally)\ ?[{{:]\s*+$
      | (?:return|break|continue)\b.*;\s*+$ | import\ [\w.]++(?:,\ ?\w++)*+\s*+$
      | (?:if|elif|while|with|except|for\ [\w,\ ]{{1,40}}?\ in)\ .*[(=\[<>].*:\s*+$ | (?:if|for|while)\ ?\(.*\)\s*+$
      | [.\#]?[\w.\#,>:\ -]{{1,60}}\{{\s*+$ | [a-z-]++:\ ?[^;]{{1,60}};\s*+$ | </?[a-z]\w*+(?:\ [^<>]*+)?>(?:.*>)?\s*+$
      | (?:SELECT|FROM|WHERE|(?:LEFT\ |INNER\ )?JOIN|(?:GROUP|ORDER)\ BY|INSERT\ INTO)\ \S
    )""",
    re.VERBOSE,
)
_SIGN = re.compile(r"[(){}\]=<;:]|import |[A-Z]{4}")
_COMMENT = re.compile(r"(?<!\S)(?:#|//)(?!\s?include).*")
_STRING = re.compile(r""""[^"]*+"|“[^”]*+”|(?<!\w)'[^']*+'""")
_KEYWORD = r"(?:in|new|not|is|if|else|and|or|static|void|int|import|as)\b"
_SENTENCE = re.compile(rf"(?<![\w.$])(?:(?!{_KEYWORD})[^\W\d_]++ ){{3}}[^\W\d_]{{2}}")
_LONGEST = 400


def is_code(line: str) -> bool:
    """Tells whether a line is a statement that nobody types in a sentence of their own."""
    return _fits(_CODE, line)


def may_be_code(line: str) -> bool:
    """Tells whether a line is code if it stands among more of it."""
    return _fits(_MAYBE_CODE, line)


def _fits(pattern: re.Pattern[str], line: str) -> bool:
    if not _SIGN.search(line):
        return False
    if " #" in line or " //" in line:
        line = _COMMENT.sub("", line)
    return len(line) <= _LONGEST and pattern.match(line) is not None and not is_sentence(line)


def is_sentence(line: str) -> bool:
    """Tells whether a line has four words in a row, outside its strings and comments."""
    return _SENTENCE.search(_STRING.sub('""', _COMMENT.sub("", line))) is not None
