"""Runs a command on a pseudo-terminal. Standard input is its keyboard, and standard output its screen.

The last line says how the command ended, and whether it left the terminal's settings as they were.
"""

import fcntl
import os
import pty
import select
import subprocess
import sys
import termios

screen, line = pty.openpty()
before = termios.tcgetattr(line)
command = subprocess.Popen(
    sys.argv[1:],
    stdin=line,
    stdout=line,
    stderr=line,
    start_new_session=True,
    preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),  # noqa: PLW1509 - this program has no threads
)
while True:
    has_ended = command.poll() is not None
    ready = select.select([0, screen], [], [], 0.05)[0]
    if screen in ready:
        os.write(1, os.read(screen, 4096))
    elif has_ended:
        break
    elif 0 in ready:
        keys = os.read(0, 4096)
        if not keys:
            command.kill()
        os.write(screen, keys)
print(f"\n[exit {command.returncode}, terminal {'restored' if termios.tcgetattr(line) == before else 'changed'}]")
