"""Starts the `warpsim` command. It stands outside the package so that NumPy is not imported."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "warpsim", "native", "bin", "warpsim")

    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(program, ["warpsim", *sys.argv[1:]])
