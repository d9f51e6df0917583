"""Scores `attribute` on writers who hid their style or imitated another: the extended Brennan-Greenstadt corpus."""

import argparse

from contests import add_archives, read_problem, unpacked
from markdown_tables import print_table

from samehand.authorship.attribution import attribute
from samehand.authorship.settings import AttributeSettings

KINDS = ("ordinary", "obfuscation", "imitation")
WAYS = {
    "default": AttributeSettings(),
    "default, --open": AttributeSettings(open=True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_archives(parser)
    with unpacked(parser.parse_args().archives, ["disguise"]) as folder:
        problems = [read_problem(folder / "disguise", kind) for kind in KINDS]
    rows = []
    for way, settings in WAYS.items():
        cells = []
        for known, unknown, key in problems:
            table = attribute(known, unknown, settings).table
            right = table["author"] == table["document"].map(key)
            wrong = ~right & (table["author"] != "")
            sure = table["probability"] >= 0.9
            cells.append("; ".join(str(marked.sum()) for marked in (right, right & sure, wrong, wrong & sure)))
        rows.append([way, *cells])
    print_table([f"of {len(problems[0].key)} texts: right name; at 90%; wrong name; at 90%", *KINDS], rows)


if __name__ == "__main__":
    main()
