"""Runs commands through tests/simulation/fork_server.c, one at a time, with as much of Popen as Lab.finish() needs."""

import os
import signal
import subprocess


class ForkServer:
    def __init__(self, program, stem, env):
        self.files = [stem.with_suffix(".out"), stem.with_suffix(".err")]
        self.server = subprocess.Popen([program, *self.files], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       text=True, bufsize=1)
        self.pid = self.returncode = None

    def start(self, now, words):
        for file in self.files:
            file.write_text("")
        print(now, *words, sep="\t", file=self.server.stdin)
        self.pid = int(self.server.stdout.readline())
        return self

    def communicate(self, timeout):
        """A command that hangs is left to pytest's own time limit."""
        self.returncode = int(self.server.stdout.readline())
        return [file.read_text() for file in self.files]

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)

    def close(self):
        self.server.communicate()
