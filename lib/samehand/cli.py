"""The `samehand` command."""

import argparse
import importlib
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from samehand import __version__
from samehand.errors import InputError, raise_input_error_within
from samehand.runtime.interrupts import interruptible, raise_if_interrupted

COMMANDS = {
    "demo": "run link on a generated community with known second accounts",
    "link": "rank the pairs of accounts most likely written by one person",
    "explain": "show an account's likeliest partners, or the evidence for one pair",
    "check": "tell which earlier or watched account a new one may be",
    "watch": "show and change an output folder's watch list",
    "serve": "open the review desk for a finished run",
    "reviewers": "make, list and revoke the review desk's tokens",
    "case": "write one printable file on one pair",
    "forget": "remove an account from an output folder, and keep it out",
    "settings": "show, set and unset the settings that an output folder remembers",
    "backup": "copy all that no run can rebuild from an output folder to a file",
    "restore": "put a backup in the place of an output folder's record",
    "pseudonyms": "show which pseudonym stands for which account",
    "ingest": "stage of link: read exports into posts",
    "pairs": "stage of link: find and compare candidate pairs",
    "train": "stage of link: fit and calibrate the model",
    "score": "stage of link: turn pairs into links and groups",
    "report": "stage of link: write report.html",
    "attribute": "name the author of each unknown text",
    "verify": "tell whether two texts, or sets of texts, are by one hand",
    "cluster": "group a text's paragraphs by author",
    "neighbours": "find every account's exact nearest neighbours under a string kernel",
    "screen": "rank participants by likeness to a rare labelled class",
    "evaluate": "run the linkage paper's study on your own corpus",
    "graph": "measure the conversation graph, as the linkage paper does",
    "features": "measure each account's activity and language, as the linkage paper does",
    "models": "build the English and Arabic parsers",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 done, 2 the input or the settings are at fault, 1 anything else."""
    try:
        with interruptible():
            return _dispatch(list(sys.argv[1:] if arguments is None else arguments), own_process=arguments is None)
    except InputError as error:
        print(f"samehand: {error}", file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        print(
            "samehand: the run was interrupted. The same command resumes from the last complete stage.", file=sys.stderr
        )
        return 1


def _dispatch(arguments: list[str], *, own_process: bool) -> int:
    parser = _Parser(prog="samehand", description="Which accounts are written by the same hand, and why.")
    parser.add_argument("--version", action="version", version=f"samehand {__version__}")
    choices = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, words in COMMANDS.items():
        choices.add_parser(name, help=words)
    name = parser.parse_args(arguments[:1]).command
    command, args = _module_of(name), parser_of(name).parse_intermixed_args(arguments[1:])
    if not getattr(command, "WRITES_OUTPUT", True):
        command.execute(args)
        return 0
    return _run(name, command, args, early=own_process and getattr(command, "STARTS_SPARK_EARLY", False))


def parser_of(name: str) -> argparse.ArgumentParser:
    """Returns the parser of one command's arguments. The manual's page on commands is written from these."""
    command = _module_of(name)
    parser = _Parser(prog=f"samehand {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    if getattr(command, "WRITES_OUTPUT", True):
        _add_run_arguments(parser, command)
    return parser


def _module_of(name: str) -> ModuleType:
    # Only the chosen command is imported, so that `explain` and `--help` never wait for Spark.
    return importlib.import_module(f"samehand.commands.{name}")


def _add_run_arguments(parser: argparse.ArgumentParser, command: ModuleType) -> None:
    from samehand.commands.common_arguments import add_settings_arguments

    flags = parser.add_argument_group("common options")
    if not getattr(command, "NAMES_ITS_FOLDER", False):
        flags.add_argument("--out", metavar="DIR", default="out", help="output folder or URI (default: out)")
    add_settings_arguments(flags)
    flags.add_argument("--seed", type=int, help="seeds every sample, split and model (default: 0)")
    flags.add_argument("--master", dest="spark.master", metavar="URL", help="Spark master (default: local[*])")


def _run(name: str, command: ModuleType, args: argparse.Namespace, *, early: bool) -> int:
    from samehand.commands.common_arguments import settings_of
    from samehand.runtime.progress import WARNING
    from samehand.sources.arguments import all_inputs
    from samehand.steps.run import Run

    settings = settings_of(args)
    if "needs_input" in args:
        args.inputs = all_inputs(args, settings.ingest)
    run = Run(name, args.out, settings, [str(source) for source in getattr(args, "inputs", None) or ()])
    try:
        with run.opened():
            if early:
                run.start_spark_early()
            command.execute(run, args)
    except InputError:
        raise
    except Exception as error:
        return _report_failure(error, run.engine.log, "the last results are untouched")
    for note in (note for stage in run.store.used for note in stage.notes if note.startswith(WARNING)):
        print(f"samehand: {note}", file=sys.stderr)
    return 0


def _report_failure(error: Exception, log: Path | None, harm: str) -> int:
    raise_if_interrupted()
    raise_input_error_within(error)
    if "No space left on device" in str(error):
        cause = "the disk is full. Free some space"
    elif "OutOfMemoryError" in str(error):
        cause = "Spark ran out of memory. Raise it with --set spark.memory=8g"
    else:
        traceback.print_exception(error)
        cause = f"the run failed; Spark's log is {log}. Mend the cause" if log else "the run failed. Mend the cause"
    print(f"samehand: {cause}, then run again: it resumes, and {harm}.", file=sys.stderr)
    return 1
