"""A real terminal of a given size: a tmux server of its own."""

import contextlib
import os
import shlex
import subprocess

from lab.waiting import wait_for


class Terminal:
    def __init__(self, folder):
        self.socket = folder / "tmux.sock"

    def tmux(self, *words):
        environment = {**os.environ, "LC_ALL": "C.UTF-8"}
        command = ["tmux", "-S", self.socket, "-f", "/dev/null", *words]
        return subprocess.run(command, capture_output=True, check=True, timeout=60, env=environment).stdout.decode()

    def screen(self, *flags):
        return self.tmux("capture-pane", "-p", *flags)

    def await_text(self, *texts, without=()):
        def shown():
            screen = self.screen()
            return all(text in screen for text in texts) and not any(text in screen for text in without) and screen

        try:
            return wait_for(f"the screen to show {texts}", shown)
        except TimeoutError:
            print(self.screen())
            raise

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", str(width), "-y", str(height))


@contextlib.contextmanager
def terminal(folder, command, width=80, height=24):
    """Once the command has ended, the screen says "ended with STATUS"."""
    own = Terminal(folder)
    script = f"trap : INT; echo before; {shlex.join(map(str, command))}; echo ended with $?; exec cat"
    own.tmux("new-session", "-d", "-x", str(width), "-y", str(height), "sh", "-c", script)
    try:
        yield own
    finally:
        own.tmux("kill-server")
        own.socket.unlink(missing_ok=True)
