"""Scores the parsers that `samehand models` built on treebank text that they never saw. Exits 1 below a target."""

import argparse
import sys
import time
from pathlib import Path

from samehand.features.syntax.accuracy import accuracy
from samehand.features.syntax.models import SUFFIX, default_folder
from samehand.features.syntax.parser import Parser
from samehand.features.syntax.training import read_sentence
from samehand.features.syntax.treebanks import read_conllu, read_treebank

TARGETS: dict[str, tuple[int, int] | None] = {"en": (92, 72), "ar": (88, 60)}


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("treebanks", type=Path, help="the folder that the models were trained from")
    arguments.add_argument("--models", type=Path, default=default_folder())
    args = arguments.parse_args()
    trials = [(code, "held back", read_treebank(args.treebanks, code).held_back, TARGETS[code]) for code in TARGETS]
    trials += [("en", "tweets", read_conllu(file), None) for file in args.treebanks.glob("en-ud-tweet-test.conllu*")]
    print("| model | text | words | UPOS | LAS | UPOS from raw text | LAS from raw text | words a second | target |")
    print("|---" * 9 + "|")
    missed = False
    for language, text, sentences, target in trials:
        file = args.models / f"{language}{SUFFIX}"
        parser = Parser(file.read_bytes(), str(file))
        words = sum(len(sentence.words) - 1 for sentence in map(read_sentence, sentences))
        given = accuracy(parser, sentences)
        started = time.process_time()
        raw = accuracy(parser, sentences, from_text=True)
        speed = words / (time.process_time() - started)
        met = target is None or (given.upos >= target[0] and given.las >= target[1])
        missed |= not met
        verdict = f"{target[0]} and {target[1]}: {'met' if met else 'MISSED'}" if target else ""
        scores = " | ".join(f"{score:.1f}" for score in (*given, *raw))
        print(f"| {language} | {text} | {words:,} | {scores} | {speed:,.0f} | {verdict} |")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
