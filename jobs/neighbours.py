"""`samehand neighbours` for spark-submit, with the same arguments."""

import sys

from samehand.cli import main

if __name__ == "__main__":
    sys.exit(main(["neighbours", *sys.argv[1:]]))
