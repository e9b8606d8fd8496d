"""`python -m optimizers.run key=value ...` is `chemprompt run key=value ...`."""

import sys

from chemprompt.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
