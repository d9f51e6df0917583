"""`samehand models`: train a tagger and parser for each language."""

import argparse
import tempfile
from pathlib import Path

from samehand.errors import InputError
from samehand.features.syntax.accuracy import accuracy
from samehand.features.syntax.models import SUFFIX, default_folder
from samehand.features.syntax.parser import Parser
from samehand.features.syntax.training import train
from samehand.features.syntax.treebanks import PUBLIC_FILES, PUBLIC_ROOT, download, languages_in, read_treebank
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.progress import say

WRITES_OUTPUT = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help="such as en or ar (default: all there are)")
    parser.add_argument(
        "--treebanks",
        metavar="DIR",
        default=PUBLIC_ROOT,
        help="a folder of CoNLL-U files, or a mirror's URL (default: the public Universal Dependencies repositories)",
    )
    parser.add_argument("--out", metavar="DIR", type=Path, help="where the models go (default: samehand's cache)")


def execute(args: argparse.Namespace) -> None:
    remote = args.treebanks.startswith(("http://", "https://"))
    offered = sorted(PUBLIC_FILES) if remote else languages_in(Path(args.treebanks))
    languages = [language.lower() for language in args.languages] or offered
    if not languages or not set(languages) <= set(offered):
        raise InputError(
            f"{args.treebanks} offers treebanks for {', '.join(offered) or 'no language'}. "
            "Give --treebanks a folder with files such as en_ewt-ud-train.conllu for each language."
        )
    out = args.out or default_folder()
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out} cannot hold the models ({error.strerror}). Choose another with --out.") from error
    for language in languages:
        target = out / f"{language}{SUFFIX}"
        if target.exists():
            say(f"{target} is already there. Remove it to train it again.")
        elif remote:
            with tempfile.TemporaryDirectory() as fetched:
                download(args.treebanks, language, Path(fetched))
                _build(Path(fetched), language, target)
        else:
            _build(Path(args.treebanks), language, target)


def _build(treebanks: Path, language: str, target: Path) -> None:
    treebank = read_treebank(treebanks, language)
    say(f"{language}: training on {len(treebank.training):,} sentences")
    model = train(treebank.training)
    LocalPlace(target).write_bytes(model)
    upos, las = accuracy(Parser(model, str(target)), treebank.held_back)
    say(f"{target}: UPOS {upos:.1f}, LAS {las:.1f} on {len(treebank.held_back):,} held-back sentences")
