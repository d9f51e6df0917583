"""Scores `attribute` on writers who hid their style or imitated another: the extended Brennan-Greenstadt corpus."""

import argparse

from contests import add_archives, read_problem, unpacked
from markdown_tables import print_table

from samehand.authorship.attribution import attribute
from samehand.authorship.settings import AttributeSettings

KINDS = ("ordinary", "obfuscation", "imitation")
WAYS = {
    "profile": AttributeSettings(method="profile"),
    "default": AttributeSettings(),
    "default, --open": AttributeSettings(open=True),
    "default, --open, alone": AttributeSettings(open=True, centre="known"),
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
            sure = f"; {sum(wrong & (table['probability'] >= 0.9))}" if settings.method == "default" else ""
            cells.append(f"{right.sum()}; {wrong.sum()}{sure}")
        rows.append([way, *cells])
    print_table([f"of {len(problems[0].key)} texts: right name; wrong name; wrong at 90%", *KINDS], rows)


if __name__ == "__main__":
    main()
