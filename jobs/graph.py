"""`samehand graph` for spark-submit, with the same arguments."""

import sys

from samehand.cli import main

if __name__ == "__main__":
    sys.exit(main(["graph", *sys.argv[1:]]))
