"""A worker process of the pool: runs the jobs that come down its socket, until the socket closes."""

from contextlib import suppress
from select import select
from typing import Any

from e2par.engines.protocol import Processor
from e2par.errors import InputError, RunError
from e2par.system import native
from e2par.workers.channel import Channel

READY, PROGRESS, RESULT, FAILURE, COMPILING = range(5)


def portable(error: Exception) -> Exception:
    """The error as a class that the coordinator can unpickle with no further import."""
    kind = next((kind for kind in (InputError, RunError) if isinstance(error, kind)), None)
    return kind(str(error)) if kind else Exception(f"{type(error).__name__}: {error}")


class _Link:
    """First come the worker's processor and CPU. Then come jobs, and recalls, which are plain numbers."""

    processor: Processor

    def __init__(self) -> None:
        self.channel, self.pieces = Channel(native.parent_socket()), 0

    def send(self, kind: int, payload: Any) -> None:
        self.channel.send((kind, payload))
        while self.channel.unsent:
            select([], [self.channel.socket], [])
            self.channel.flush()

    def receive(self) -> Any:
        while not self.channel.inbox:
            select([self.channel.socket], [], [])
            self.channel.receive()
        return self.channel.inbox.popleft()

    def report(self, progress: Any) -> None:
        self.send(PROGRESS, progress)

    def recalled(self) -> int:
        self.channel.receive()
        while self.channel.inbox:
            self.pieces = self.channel.inbox.popleft()
        return self.pieces


def _serve(link: _Link) -> None:
    link.processor, cpu = link.receive()
    if cpu is not None:
        native.pin(cpu)
    if link.processor.device is not None:
        from e2par.engines.opencl import heartbeat

        heartbeat.set(lambda: link.send(COMPILING, None))
    link.send(READY, None)
    while True:
        job, link.pieces = link.receive(), 0
        if not isinstance(job, int):  # else a recall that crossed with the result
            link.send(RESULT, job.run(link))


def main() -> None:
    link = _Link()
    with suppress(OSError), link.channel.socket:  # the coordinator is gone
        try:
            _serve(link)
        except Exception as error:
            link.send(FAILURE, portable(error))
        while True:  # until it is killed: on Windows, to close the socket could discard that message
            link.receive()
