"""`samehand serve`: the review desk for a finished run. Starts no Spark."""

import argparse
import re
import signal
from contextlib import suppress
from urllib.parse import urlsplit

from samehand.commands.common_arguments import add_settings_arguments, settings_of
from samehand.errors import InputError
from samehand.review.desk.access import LOOPBACK
from samehand.review.desk.app import Desk, Options
from samehand.runtime.folder.places import local_place
from samehand.runtime.progress import say

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def flag(name: str, metavar: str, default: object, words: str) -> None:
        told = f"{words} (default: {default})"
        parser.add_argument(name, metavar=metavar, type=type(default), default=default, help=told)

    parser.add_argument("folder", metavar="DIR", help="the local output folder of a finished `link` or `demo`")
    flag("--port", "PORT", Options.port, "where to listen; 0 takes any free port")
    flag("--host", "ADDRESS", Options.host, "the address to bind")
    parser.add_argument(
        "--allow-host", metavar="NAME", action="append", default=[], help="a name under which the desk is reached"
    )
    parser.add_argument("--user-header", metavar="HEADER", help="the header in which a proxy names the reviewer")
    flag("--upload-limit", "MB", float(Options.upload_megabytes), "the largest upload, in megabytes")
    flag("--queue", "PAIRS", Options.queue_length, "how many of the likeliest leads the list holds")
    add_settings_arguments(parser)


def execute(args: argparse.Namespace) -> None:
    if not (0.01 <= args.upload_limit <= 1000 and args.queue >= 1):
        raise InputError("--upload-limit takes from 0.01 to 1000 megabytes, and --queue at least 1 pair.")
    if args.user_header and not re.fullmatch(r"[A-Za-z0-9-]+", args.user_header):
        raise InputError("--user-header takes letters, digits and hyphens, as in X-Forwarded-User.")
    hosts = list(map(_host_name, args.allow_host))
    options = Options(args.host, args.port, hosts, args.user_header, args.upload_limit, args.queue, settings_of(args))
    desk = Desk(local_place(args.folder).path, options)
    signal.signal(signal.SIGTERM, lambda *_: desk.stop())
    print(f"The review desk is at {desk.address}?token={desk.token}")
    print(f"That address signs you in as {desk.owner.name} until you stop the desk with Ctrl-C.", flush=True)
    if args.host not in LOOPBACK:
        say("Other machines can reach the desk, and it encrypts nothing. Put it behind a proxy with HTTPS.")
    with suppress(KeyboardInterrupt):
        desk.run()


def _host_name(given: str) -> str:
    """Returns the host name in what `--allow-host` was given, since people paste whole addresses."""
    with suppress(ValueError):
        if (name := urlsplit(given if "//" in given else f"//{given}").hostname) and "*" not in name:
            return name
    raise InputError(f"--allow-host takes one host name, such as review.example.org, and not {given!r}.")
