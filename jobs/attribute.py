"""`samehand attribute` for spark-submit, with the same arguments."""

import sys

from samehand.cli import main

if __name__ == "__main__":
    sys.exit(main(["attribute", *sys.argv[1:]]))
