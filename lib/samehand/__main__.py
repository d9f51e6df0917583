import sys

from samehand.cli import main

sys.exit(main())
