"""The local driver: spawned processes with a pipe each, replaced when they die or hang."""

import multiprocessing
import os
import selectors
import signal
import socket
import struct
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from types import ModuleType

from e2par.engines.protocol import Processor
from e2par.errors import InputError, RunError
from e2par.workers import worker as protocol
from e2par.workers.clock import WakingClock
from e2par.workers.cpus import allowed_cpus, cores_first
from e2par.workers.driver import Device, Event, Job, Joined, Lost, Reported, Returned

HANG_SECONDS = 20.0
STUCK_MESSAGE_SECONDS = 5
MAX_FAILED_STARTS = 10  # in a row, beyond one for each worker
DEVICE_STRIKES = (
    3  # losses in a row, after which a device is left out. One that miscounts is left out at once
)
STARTS_PER_POLL = 8  # so that Ctrl-C is answered while hundreds start


@dataclass
class _Worker:
    number: int
    seat: int  # which its replacement takes over, with the CPU that goes with it
    process: BaseProcess
    pipe: Connection
    heard: float | None  # when, on the pool's clock; None while it owes no message
    joined: bool = False


class Pool:
    job_seconds = 4.0  # with the time between checkpoints, this bounds the work that a crash can cost
    round_trip = 0.0002

    def __init__(
        self, workers: int, kernel: str, pin: bool = False, nice: bool = False, devices: Sequence[Device] = ()
    ) -> None:
        if pin and not hasattr(os, "sched_setaffinity"):
            raise InputError("this system cannot pin a process to a CPU; leave out --pin")
        self.expected = [
            Joined(0, kernel, device=device) for device in (*[None] * workers, *devices)
        ]  # by seat
        _allow_files(4 * len(self.expected) + 64)
        self._nice = nice
        self._strikes: Counter[int] = Counter()  # by a device's seat: its workers lost since a job returned
        self._cpus = cores_first(allowed_cpus()) if pin else []
        self._vacant = list(reversed(range(len(self.expected))))
        self._workers: dict[int, _Worker] = {}
        self._numbers = count(1)
        self._selector = selectors.DefaultSelector()
        self._failed_starts, self._last_retired = 0, ""
        self._clock = WakingClock()
        self._next_patrol = 0.0

    def lend(self, worker: int, job: Job) -> None:
        if worker in self._workers:
            self._workers[worker].heard = self._clock.now
            self._send(worker, job)

    def recall(self, worker: int, pieces: int) -> None:
        if worker in self._workers:
            self._send(worker, pieces)

    def _send(self, number: int, message: Job | int) -> None:
        try:
            self._workers[number].pipe.send(message)
        except OSError:  # the next poll finds the pipe closed
            self._workers[number].process.kill()

    def poll(self, timeout: float) -> list[Event]:
        if not (self._workers or self._vacant):
            raise RunError(f"no worker is left: {self._last_retired}")
        for _ in range(min(len(self._vacant), STARTS_PER_POLL)):
            self._start(self._vacant.pop())
        ready = self._selector.select(0 if self._vacant else timeout)
        self._clock.advance(timeout)
        events = [event for key, _ in ready for event in self._receive(key.data)]
        if self._clock.now >= self._next_patrol:
            self._next_patrol = self._clock.now + 1
            for worker in list(self._workers.values()):
                if worker.heard is not None and self._clock.now - worker.heard > HANG_SECONDS:
                    events += self._bury(worker, f"hung for {HANG_SECONDS:g} s")
        return events

    def close(self) -> None:
        for worker in self._workers.values():
            worker.process.kill()
        for worker in list(self._workers.values()):
            self._release(worker)
        self._selector.close()

    def _start(self, seat: int) -> None:
        context = multiprocessing.get_context("spawn")
        cpu = self._cpus[seat % len(self._cpus)] if self._cpus else None
        like = self.expected[seat]
        processor = Processor(like.kernel, like.device.id if like.device else None)
        try:
            pipe, far_end = context.Pipe()
            process = context.Process(
                target=protocol.serve, args=(far_end, processor, cpu, self._nice), daemon=True
            )
            with far_end, _shielded():
                process.start()
        except OSError as error:
            raise RunError(f"cannot start a worker: {error.strerror}") from None
        # A worker that freezes in the middle of a message must not freeze the coordinator.
        with socket.fromfd(pipe.fileno(), socket.AF_UNIX, socket.SOCK_STREAM) as twin:
            twin.setblocking(True)  # whatever default timeout the caller has set
            for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
                twin.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", STUCK_MESSAGE_SECONDS, 0))
        worker = _Worker(next(self._numbers), seat, process, pipe, self._clock.now)
        self._workers[worker.number] = worker
        self._selector.register(pipe, selectors.EVENT_READ, worker)

    def _receive(self, worker: _Worker) -> list[Event]:
        try:
            kind, payload = worker.pipe.recv()
        except (EOFError, OSError):
            worker.process.join(0.2)
            return self._bury(worker, _fate(worker.process.exitcode))
        worker.heard = self._clock.now if kind == protocol.PROGRESS else None
        if kind == protocol.READY:
            worker.joined, self._failed_starts = True, 0
            return [replace(self.expected[worker.seat], worker=worker.number)]
        if kind == protocol.FAILURE:
            if isinstance(payload, InputError):
                raise payload
            return self._bury(worker, f"failed with {payload}", untrusted=isinstance(payload, RunError))
        if kind == protocol.RESULT:
            del self._strikes[worker.seat]
        return [(Reported if kind == protocol.PROGRESS else Returned)(worker.number, payload)]

    def _bury(self, worker: _Worker, cause: str, untrusted: bool = False) -> list[Event]:
        worker.process.kill()
        self._release(worker)
        if worker.joined and (device := self.expected[worker.seat].device):
            self._strikes[worker.seat] += 1
            cause = f"({device.name}) {cause}"
            if untrusted or self._strikes[worker.seat] >= DEVICE_STRIKES:
                self._last_retired = f"device {device.id} {cause}"
                cause += "; the run goes on without that device"
            else:
                self._vacant.append(worker.seat)
            return [Lost(worker.number, cause, suspect=False)]
        self._vacant.append(worker.seat)
        if worker.joined:
            return [Lost(worker.number, cause)]
        self._failed_starts += 1
        if self._failed_starts >= len(self.expected) + MAX_FAILED_STARTS:
            raise RunError(f"workers keep dying as they start; the last {cause}")
        return []

    def _release(self, worker: _Worker) -> None:
        del self._workers[worker.number]
        self._selector.unregister(worker.pipe)
        worker.pipe.close()
        worker.process.join(1)


def _fate(exit_code: int | None) -> str:
    if exit_code is None:
        return "hung in the middle of a message"
    if exit_code >= 0:
        return f"exited with code {exit_code}"
    return f"was ended by signal {-exit_code} ({signal.strsignal(-exit_code)})"


@contextmanager
def _shielded() -> Iterator[None]:
    """Start a child with Ctrl-C blocked, and without the caller's script, which it would run again."""
    resource_tracker.ensure_running()  # first, because it unblocks SIGINT
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, protocol.COORDINATOR_SIGNALS)
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _allow_files(needed: int) -> None:
    """Raise the soft limit on open files, which is as low as 256 on macOS."""
    with suppress(ImportError, OSError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < needed:
            resource.setrlimit(resource.RLIMIT_NOFILE, (needed if hard < 0 else min(needed, hard), hard))
