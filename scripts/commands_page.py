"""Prints docs/reference/commands.md from the commands' own parsers."""

from argparse import Action, ArgumentParser
from collections.abc import Iterable

from samehand.cli import COMMANDS, parser_of

_OPENING = """\
# Commands

`make docs` writes this page from the code, and `samehand COMMAND --help` prints the same. An INPUT is a file, a folder
or a glob, local or by URI. Without one, `link` and its stages go on from the output folder.

| exit status | meaning |
|---|---|
| 0 | The command is done. |
| 2 | The input or the settings are at fault, or another run holds the folder. One message says which. |
| 1 | Anything else went wrong, or the run was stopped. The same command resumes. |
"""

Groups = dict[str, list[Action]]


def page() -> str:
    groups = {group.title or "": group._group_actions for group in parser_of("link")._action_groups}
    shared = {title: groups[title] for title in ("input options", "linkage options", "common options")}
    commands = (_command(parser_of(name), shared) for name in COMMANDS)
    options = (f"## {title.capitalize()}\n\n{_table(actions)}" for title, actions in shared.items())
    return "\n".join([_OPENING, *commands, *options]).rstrip()


def _command(parser: ArgumentParser, shared: Groups) -> str:
    """Returns one command's section, which only names the options that it has in common with `link`."""
    own, taken = {_row(action): action for action in parser._actions if action.dest != "help"}, []
    for title, actions in shared.items():
        had = [action for action in actions if own.pop(_row(action), None)]
        link = f"[{title.split()[0]}](#{title.replace(' ', '-')})"
        if had == actions:
            taken.append(link)
        else:
            taken += [f"`{action.option_strings[0]}`" for action in had]
    usage = " ".join([parser.prog, *(_usage(action) for action in own.values() if not action.option_strings)])
    takes = f" Further options: {', '.join(taken)}." if taken else ""
    # The opening says what an INPUT is.
    rows = [action for action in own.values() if action.metavar != "INPUT" or action.option_strings]
    table = f"\n{_table(rows)}" if rows else ""
    return f"## {parser.prog.split()[1]}\n\n`{usage}`: {parser.description}.{takes}\n{table}"


def _usage(action: Action) -> str:
    return {"?": "[{}]", "*": "[{}...]", "+": "{}..."}.get(str(action.nargs), "{}").format(_value(action))


def _value(action: Action) -> str:
    return "{" + ",".join(action.choices) + "}" if action.choices else str(action.metavar or action.dest.upper())


def _row(action: Action) -> str:
    value = [] if action.nargs == 0 else [_usage(action) if action.option_strings else _value(action)]
    return f"| `{' '.join([*action.option_strings, *value])}` | {action.help} |\n"


def _table(actions: Iterable[Action]) -> str:
    return "| argument | meaning |\n|---|---|\n" + "".join(map(_row, actions))


if __name__ == "__main__":
    print(page())
