"""`samehand verify` for spark-submit, with the same arguments."""

import sys

from samehand.cli import main

if __name__ == "__main__":
    sys.exit(main(["verify", *sys.argv[1:]]))
