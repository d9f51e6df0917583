"""Logs, tracebacks, shell sessions and source code that were pasted into a post without a fence."""

import re

from samehand.text.source_code import is_code, is_sentence, may_be_code

CODE = "```"

_CLOCK = r"\d\d?:\d\d:\d\d"
_DATE = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[T ]|(?:[A-Z][a-z]{2} ){1,2} ?\d\d? )"
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL)"
_FRAME = r"""File ["“][^"”]{0,400}["”], line \d+"""
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):")
_PYTHON_FRAME = re.compile(rf"\s*+{_FRAME}")

# Openings that nobody types in a sentence of their own. Repeats are bounded or possessive, to keep time linear.
_CERTAIN = re.compile(
    rf"""\s*+(?:\d{{1,3}}>|\|\ )?(?:
        (?:\w++\s++)??Traceback\ \(most\ recent\ call\ last\)\s*+$ | (?-x:{_TRACEBACK.pattern}|{_FRAME})
      | During\ handling\ of\ the\ above\ exception, | The\ above\ exception\ was\ the\ direct\ cause
      | (?:Uncaught\ |Caused\ by:\ )?[\w.$]++(?:(?<=\wError)|(?<=\wException)|(?<=\wWarning)):\ \S
      | Exception\ in\ thread\ ["“]
      | at\ (?:new\ |async\ )?[\w.$<>/]++\ ?\((?:[^()]{{1,400}}[a-z]:\d+(?::\d+)?|Native\ Method|Unknown\ Source)\)
      | \#\d++\ ++0x[0-9a-f]{{6}}                                           # debuggers
      | \S{{1,400}}?(?::\d+:|\(\d+(?:,\d+)?\)\ ?:)\ (?:fatal\ )?(?:error|warning|note)(?:\ [A-Z]+\d+)?\ ?:  # compilers
      | (?:error|warning)(?:\[E\d+\]|\ [A-Z]+\d+): | In\ file\ included\ from\ \S+:\d
      | g?make(?:\[\d+\]:|:\ \*\*\*) | CMake\ (?:Error|Warning)(?:\ \(dev\))?(?:\ at\ \S+:\d|:) | npm\ (?:ERR!|WARN)
      | \[\ *\d+\.\d{{6}}\] | \[{_LEVEL}\ ?\] | (?:DEBUG|ERROR|FATAL|CRITICAL):\ ?\S
      | \[(?-x:{_DATE})?{_CLOCK}[^\]]{{0,20}}\]
      | (?-x:{_DATE})?{_CLOCK}\S*+[-|\ \[]++{_LEVEL}\b
      | (?-x:{_DATE}){_CLOCK}(?:[.,]\d{{3}}|\ \S++\ [\w./-]++(?:\[\d+\])?:)
      | (?:\([\w.-]++\)\ )?(?:[\w.-]++@[\w.-]++:\ ?[~/][^\s$\#]*+|\[[\w.-]++@[\w.-]++\ [^\]]++\])\ ?[$\#](?:\s|$)
      | \$\ (?:[a-z][\w.-]*+\ ++[-./~]|sudo\ |\.?/) | (?:PS\ )?[A-Z]:\\[^<>]*+> | In\ +\[\d+\]:
    )""",
    re.VERBOSE,
)
# Openings that a person may type too. They count only beside a certain line, or several in a row.
_LIKELY = re.compile(
    rf"""\s*+(?:
        (?-x:{_DATE})?{_CLOCK} | \[?{_LEVEL}[\]:] | (?:[Ee]rror|[Ww]arning|fatal|Exception):\ | \$\ [a-z]
      | [\w.]++(?:(?<=\wError)|(?<=\wException)|(?<=\wInterrupt))\s*+$ | \.\.\.\ \d+\ more | at\ \S++(?<=[\d)])\s*+$
      | \S{{1,400}}?\.[a-z]{{1,4}}:(?:\d+:|\ In\ ) | \d{{1,3}}>\S | \[\ *\d+(?:%|/\d+)\] | -{{2,}}+>\ \d
    )""",
    re.VERBOSE,
)
# What a program prints under such a line: indented detail, quoted source, carets that point into it, comments.
_DETAIL = re.compile(r"(?:\t| {2})\s*+\S|\s*+(?:\d++ ++)?\| |[\s|]*+[~^]++\s*+$|\s*+(?:#|//)")
_IN_A_ROW = 3


def without_machine_output(text: str) -> str:
    """Cuts each run of lines that a program printed, or of a program's source, down to the mark of a code block."""
    if "\n" not in text and "Traceback" not in text:
        return CODE if _is_certain(text) else text
    lines = text.split("\n")
    kept: list[str] = []
    at = 0
    while at < len(lines):
        line = lines[at]
        header = _TRACEBACK.search(line)
        end, printed = _run(lines, at, certain=bool(header))
        if printed:
            # People often paste a traceback straight after their own sentence.
            own = line[: header.start()] if header and line[: header.start()].strip() and not _is_certain(line) else ""
            kept.append(own + CODE + "\r" * lines[end - 1].endswith("\r"))
        else:
            kept += lines[at:end]
        at = end
    return "\n".join(kept)


def _is_certain(line: str) -> bool:
    # In chat, a message and the question about it share a line, and the question is the writer's.
    return (_CERTAIN.match(line) is not None or is_code(line)) and not line.rstrip().endswith("?")


def _run(lines: list[str], start: int, certain: bool) -> tuple[int, bool]:
    """Returns where the run of machine-like lines from `start` ends, and whether it is safe to call it output."""
    end, likely = start + 1, 0
    for at in range(start, len(lines)):
        line = lines[at]
        if _is_certain(line):
            certain = True
        elif _LIKELY.match(line) or may_be_code(line):
            likely += 1
        elif at == start:
            if not certain:
                break
        elif not line.strip():
            continue
        elif not (certain and at == end and (_is_detail(line, lines[start]) or _is_source(lines, at))):
            break
        end = at + 1
    return end, certain or likely >= _IN_A_ROW


def _is_detail(line: str, opening: str) -> bool:
    """Tells whether a line is detail that a program printed. A sentence under source code is its writer's."""
    return _DETAIL.match(line) is not None and not ((is_code(opening) or may_be_code(opening)) and is_sentence(line))


def _is_source(lines: list[str], at: int) -> bool:
    """Says whether a line is the source shown inside a Python traceback, whose indentation HTML loses."""
    if at + 1 == len(lines) or not _PYTHON_FRAME.match(lines[at - 1]):
        return False
    return any(pattern.match(lines[at + 1]) for pattern in (_CERTAIN, _LIKELY, _DETAIL))
