"""The `lanewise` command."""

import os
import signal
import sys

from ._installation import OWN, prefix_with_tools
from .errors import CompilerMissingError

COMPILING = ("run", "build", "inspect", "new")


def main() -> None:
    prefix = OWN
    command = sys.argv[1] if len(sys.argv) > 1 and not {"-h", "--help"} & set(sys.argv) else ""
    if command in (*COMPILING, "doctor"):
        try:
            prefix = prefix_with_tools()
        except (CompilerMissingError, OSError) as error:
            if command in COMPILING:
                sys.exit(f"lanewise: error: {error}")
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(prefix / "bin/lanewise", ["lanewise", *sys.argv[1:]])


if __name__ == "__main__":
    main()
