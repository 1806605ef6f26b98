"""The `sparkprof` command: the native program, with fsspec behind it where an argument needs that."""

import os
import signal
import subprocess
import sys

from sparkprof._program import PROGRAM, environment_for, needs_bridge


def main() -> int:
    command = [str(PROGRAM), *sys.argv[1:]]
    if sys.argv[1:3] == ["nvtx", "record"] or not needs_bridge(sys.argv[1:]):
        os.execv(PROGRAM, command)
    with environment_for(sys.argv[1:]) as environment, subprocess.Popen(command, env=environment) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal sends it to the program too
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        status = process.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
