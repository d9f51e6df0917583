"""The flags that give settings."""

import argparse
from pathlib import Path

from samehand.settings import Settings, load_settings, parse_assignment


def add_settings_arguments(flags: argparse._ActionsContainer) -> None:
    flags.add_argument("--conf", metavar="FILE", type=Path, help="settings, in TOML")
    flags.add_argument("--set", metavar="KEY=VALUE", action="append", default=[], help="one setting; repeatable")


def settings_of(args: argparse.Namespace) -> Settings:
    """Returns the settings of `--conf`, `--set` and the flags, whose destinations are dotted keys."""
    flags = [(key, value) for key, value in vars(args).items() if ("." in key or key == "seed") and value is not None]
    return load_settings(args.conf, [*map(parse_assignment, args.set), *flags])
