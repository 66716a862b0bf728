"""`python -m fastwc` is the `fastwc` command."""

import sys

from fastwc.cli import main

sys.exit(main())
