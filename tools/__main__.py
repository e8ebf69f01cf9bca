"""`python -m ahc022`."""

import sys

from ahc022.cli import main

sys.exit(main())
