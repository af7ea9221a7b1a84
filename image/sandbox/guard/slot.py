"""A place for one detached process."""

import contextlib
import fcntl
import os
import signal
import socket
import sys


def listener():
    """On a free port, since sandboxes may share their host's loopback."""
    return socket.create_server(("127.0.0.1", 0))


def port_of(server):
    return server.getsockname()[1]


class Slot:
    """Callers take turns, in a `with`. The process holds a lock for as long as it lives, so no stale record misleads."""

    def __init__(self, directory):
        self._turn = open(directory / "turn", "a")
        self._alive = open(directory / "alive", "a+")

    def __enter__(self):
        fcntl.flock(self._turn, fcntl.LOCK_EX)
        return self

    def __exit__(self, *_):
        self._turn.close()

    def _record(self):
        try:
            fcntl.flock(self._alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return None
        except BlockingIOError:
            self._alive.seek(0)
            return self._alive.read().split(" ", 1)

    def address(self):
        """What the process in it was started with, or None."""
        record = self._record()
        return record and record[1]

    def clear(self):
        if record := self._record():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(record[0]), signal.SIGKILL)
            fcntl.flock(self._alive, fcntl.LOCK_EX)

    def fill(self, address, seconds, serve):
        """Runs serve(ready) in the slot, which must be empty, and returns once it has called ready()."""
        fcntl.flock(self._alive, fcntl.LOCK_EX)
        heard, said = os.pipe()
        if os.fork() == 0:
            self._serve(address, seconds, serve, said)
        os.close(said)
        with open(heard) as pipe:
            report = pipe.read()
        if report != "ready":
            sys.exit(report or "It was killed as it started. The sandbox may be out of memory.")

    def _serve(self, address, seconds, serve, said):
        def ready():
            os.write(said, b"ready")
            os.dup2(null, said, inheritable=False)

        try:
            os.setsid()
            self._turn.close()
            null = os.open(os.devnull, os.O_RDWR)
            for stream in range(3):
                os.dup2(null, stream)
            # The kernel keeps the deadline, whatever the process is busy with and however its caller left the signal.
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, [])
            signal.alarm(seconds)
            self._alive.truncate(0)
            print(os.getpid(), address, end="", file=self._alive, flush=True)
            serve(ready)
        except Exception as failure:
            os.write(said, f"It did not start: {failure!r}".encode())
        finally:
            os._exit(0)
