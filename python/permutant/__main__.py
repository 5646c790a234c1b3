"""The `permutant` command."""

import glob
import signal
import sys

from ._permutant import run_command


def main() -> int:
    """Run the command on this process's arguments, and return its exit status."""
    # Python's handler would defer Ctrl-C until the command returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        # Windows shells leave wildcards to the program.
        arguments = [path for argument in arguments for path in sorted(glob.glob(argument)) or [argument]]
    return run_command(["permutant", *arguments])


if __name__ == "__main__":
    sys.exit(main())
