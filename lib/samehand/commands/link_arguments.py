"""The flags of `link` and of each of its stages, which all take the same."""

import argparse

from samehand.sources.arguments import add_input_arguments


def add_stage_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of a stage that can go on from the output folder, and so needs no input."""
    add_input_arguments(parser, nargs="*")
    add_link_arguments(parser)


def add_link_arguments(parser: argparse.ArgumentParser) -> None:
    flags = parser.add_argument_group("linkage options")
    flags.add_argument(
        "--known",
        dest="link.known",
        metavar="PAIRS.csv",
        help="settled pairs: account_a, account_b, and optionally a verdict of same or different",
    )
    flags.add_argument("--exclude", dest="link.exclude", metavar="FILE", help="accounts to leave out, one a line")
    flags.add_argument(
        "--not-bots",
        dest="link.not_bots",
        metavar="FILE",
        help="accounts to compare even if they look like bots, one a line",
    )
    flags.add_argument(
        "--watch",
        dest="link.watch",
        metavar="FILE",
        help="accounts to watch for, one a line; they are added to the folder's list",
    )
    flags.add_argument(
        "--signals",
        dest="link.signals",
        metavar="FILE",
        help="IP addresses, e-mail addresses, devices and the like: account, kind, value, and optionally time",
    )
    flags.add_argument(
        "--across-platforms",
        dest="link.across_platforms",
        action="store_const",
        const=True,
        help="list only pairs of accounts on different platforms; see --platform",
    )
    flags.add_argument("--model", dest="link.model", metavar="FILE", help="a saved model.json, in place of training")
    flags.add_argument(
        "--prior",
        dest="link.prior",
        metavar="SHARE",
        help="the share of accounts that you expect to have a second account (default: estimated from the posts)",
    )
