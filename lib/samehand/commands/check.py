"""`samehand check`: which earlier or watched account a new one may be. Starts no Spark."""

import argparse

from samehand.commands.common_arguments import add_settings_arguments, settings_of
from samehand.report.wording import REMINDER, counted
from samehand.review.checking import Checker
from samehand.review.findings import findings, prior_words
from samehand.review.finished_run import FinishedRun
from samehand.review.terminal import check_view, show
from samehand.runtime.folder.places import local_place
from samehand.runtime.progress import noting, say
from samehand.sources.arguments import add_input_arguments, all_inputs

WRITES_OUTPUT = False
_DETAILED_ON_TERMINAL = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the local output folder of a finished `link`")
    add_input_arguments(parser, stored=False)
    parser.add_argument(
        "--watch",
        nargs="?",
        const=True,
        metavar="FILE",
        help="look only for these accounts; without FILE, for DIR's own list",
    )
    parser.add_argument(
        "--prior",
        dest="check.prior",
        metavar="SHARE",
        help="the share of new accounts expected to be one of the candidates (default: 0.1; 0.02 with --watch)",
    )
    parser.add_argument(
        "--signals", metavar="FILE", help="the new accounts' IP addresses, devices and the like: account, kind, value"
    )
    parser.add_argument("--out", metavar="OUT", help="write the matches and a page there, in place of printing")
    add_settings_arguments(parser)


def execute(args: argparse.Namespace) -> None:
    settings = settings_of(args)
    args.inputs, run, watch = all_inputs(args, settings.ingest), FinishedRun.open(args.folder), args.watch
    checker, asides = Checker(run), list[str]()
    # These two are slow to import, and a moderator waits for the plain answer.
    if isinstance(watch, str):
        from samehand.sources.side.side_tables import read_accounts

        with noting(asides.append):
            watch = read_accounts(local_place(watch), settings.ingest)
    signals = None if args.signals is None else local_place(args.signals)
    if args.out is None:
        answer = checker.answer(args.inputs, watch, settings, signals)
        answer.notes.extend(asides)
        prior = f"{prior_words(answer.prior, answer.watched)} Set your own share with --prior."
        show(check_view(findings(answer, run, _DETAILED_ON_TERMINAL), [*answer.notes, prior]))
        return
    from samehand.review.check_folder import own_folder, write_answer

    folder = own_folder(args.out, run)
    answer = checker.answer(args.inputs, watch, settings, signals)
    answer.notes.extend(asides)
    link = settings.link.model_copy(update={"signals": args.signals})  # So that no output is written over it.
    write_answer(answer, run, folder, args.inputs, settings.model_copy(update={"link": link}))
    say(f"{counted(len(answer.newcomers), 'new account')} checked. Open {folder / 'report.html'}. {REMINDER}")
