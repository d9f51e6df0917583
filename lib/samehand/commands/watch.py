"""`samehand watch`: shows and changes a folder's watch list."""

import argparse

from samehand.commands.common_arguments import add_settings_arguments, settings_of
from samehand.errors import InputError
from samehand.privacy.terms import Privacy
from samehand.record.reviewers import login_name
from samehand.record.watch import UNDO_DAYS
from samehand.report.wording import counted
from samehand.runtime.progress import say
from samehand.steps.opening import opened_record
from samehand.steps.watching import watch

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the output folder or URI")
    parser.add_argument(
        "action", nargs="?", choices=["list", "log", "add", "remove"], default="list", help="default: list"
    )
    parser.add_argument("accounts", metavar="ACCOUNT", nargs="*", help="with add and remove: names or pseudonyms")
    add_settings_arguments(parser)


def execute(args: argparse.Namespace) -> None:
    accounts = [name.strip() for name in args.accounts if name.strip()]
    if (args.action in ("add", "remove")) != bool(accounts):
        raise InputError("`add` and `remove` take one or more accounts, and `list` and `log` take none.")
    with opened_record(args.folder, settings_of(args).spark) as record:
        if args.action == "list":
            for account in record.watch.accounts():
                print(account)
        elif args.action == "log":
            for change in record.watch.log():
                print(change.time, change.change, change.account, change.reviewer, sep="\t")
        elif args.action == "add":
            if forgotten := list(filter(Privacy(record).is_forgotten, accounts)):
                raise InputError(f"{forgotten[0]!r} was given to `samehand forget`, and so cannot be watched.")
            say(f"Put on the watch list: {counted(len(watch(record, accounts, login_name())), 'account')}.")
            kept, privacy = {post["account"] for post in record.watch.posts()}, Privacy(record)
            if unknown := [name for name in accounts if privacy.stored_name(name) not in kept]:
                say(f"The record has no posts of {', '.join(map(repr, unknown))} so far. Check the spelling.")
        else:
            names = {Privacy(record).stored_name(name): name for name in accounts}
            if unlisted := sorted(names.keys() - record.watch.accounts()):
                raise InputError(f"{names[unlisted[0]]!r} is not on the watch list.")
            removed = counted(len(record.watch.remove(names, login_name())), "account")
            say(f"Taken off the watch list: {removed}. `add` undoes that within {UNDO_DAYS} days.")
