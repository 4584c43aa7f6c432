"""`python -m bayeliff`."""

import sys

from bayeliff.cli import main

sys.exit(main())
