"""`python -m dkrlvoc`."""

import sys

from dkrlvoc.cli import main

sys.exit(main())
