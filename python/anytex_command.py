"""Starts the `anytex` command, which a wheel keeps in the package, beside the library.

This module is outside the package so that the command does not wait for NumPy to load.
"""

import os
import signal
import sys


def main() -> None:
    if sys.platform == "win32":
        sys.exit("anytex: the command does not run on Windows; use the Python package, or WSL")
    # Python ignores these two, and the command would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    folder = os.path.join(os.path.dirname(__file__), "anytex", "bin")
    # Where there is no /proc, as in a bare chroot, the loader has no other way to find the library.
    os.environ["LD_ORIGIN_PATH"] = folder
    os.execv(os.path.join(folder, "anytex"), sys.argv)
