"""Talks to `fidelis worker`, which is started on the first call and ends with this process."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections import deque
from concurrent.futures import Future
from importlib import metadata
from pathlib import Path
from typing import Any

Reply = dict[str, Any]


class WorkerEnded(RuntimeError):
    """The program crashed or was killed before it answered."""


def _program() -> str:
    name = "fidelis.exe" if sys.platform == "win32" else "fidelis"
    recorded = [Path(str(file.locate())) for file in metadata.files("fidelis-visual") or [] if file.name == name]
    # `pip install --target` moves the program beside the package, and leaves its old place in the record.
    for program in [Path(__file__).parents[1] / "bin" / name, *recorded]:
        if program.is_file():
            return str(program)
    raise FileNotFoundError("the program fidelis is missing; install fidelis-visual again")


class _Worker:
    def __init__(self) -> None:
        (their_input, self._input), (output, their_output) = os.pipe(), os.pipe()
        # In a session of its own, Ctrl-C does not reach it. It cleans up and ends once its input is closed.
        command = [_program(), "worker"]
        self._process = subprocess.Popen(command, stdin=their_input, stdout=their_output, start_new_session=True)
        os.close(their_input)
        os.close(their_output)
        # Replies come in the order of the requests.
        self._waiting: deque[Future[Reply]] = deque()
        self.is_open = True
        threading.Thread(target=self._read, args=[output], name="fidelis", daemon=True).start()

    def send(self, line: bytes) -> Future[Reply]:
        reply: Future[Reply] = Future()
        self._waiting.append(reply)
        rest = memoryview(line)
        try:
            while rest:
                rest = rest[os.write(self._input, rest) :]
        except OSError:
            pass  # The reading thread reports that it has ended.
        finally:
            if rest:
                self.close()
        return reply

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            os.close(self._input)

    def _read(self, output: int) -> None:
        with open(output, "rb") as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self._waiting.popleft().set_result(json.loads(line))
        ending = WorkerEnded(f"fidelis ended with status {self._process.wait()}, so nothing was measured")
        with _lock:
            self.close()
        while self._waiting:
            self._waiting.popleft().set_exception(ending)


_lock = threading.Lock()
_worker: _Worker | None = None


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"an option cannot be a {type(value).__name__}")


def submit(request: dict[str, object]) -> Future[Reply]:
    global _worker
    line = json.dumps({**request, "folder": os.getcwd()}, default=_plain, allow_nan=False).encode() + b"\n"
    with _lock:
        if _worker is None or not _worker.is_open:
            _worker = _Worker()
        return _worker.send(line)


@atexit.register
def _close() -> None:
    if _worker is not None:
        _worker.close()


def _forget_parents_worker() -> None:
    """A forked process that held the pipe would keep its parent's worker alive, and could not read the replies."""
    global _lock
    _lock = threading.Lock()
    _close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_parents_worker)
