"""The local driver: processes with a socket each, replaced when they die or hang."""

import selectors
import signal
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import count
from subprocess import Popen, TimeoutExpired
from typing import Any

from e2par.engines.protocol import Processor
from e2par.errors import InputError, RunError
from e2par.system import native, processes
from e2par.workers import worker as protocol
from e2par.workers.channel import Channel
from e2par.workers.cpus import claim_cpus
from e2par.workers.driver import Device, DeviceStrikes, Event, Job, Joined, Lost, Reported, Returned
from e2par.workers.patrol import Patrol

HANG_SECONDS = 20.0
MAX_FAILED_STARTS = 10  # in a row, beyond one for each worker
STARTS_PER_POLL = 8  # so that Ctrl-C is answered while hundreds start


@dataclass
class _Worker:
    number: int
    seat: int  # which its replacement takes over, with the CPU that goes with it
    process: Popen[bytes]
    channel: Channel
    joined: bool = False


class Pool:
    job_seconds = 4.0  # with the time between checkpoints, this bounds the work that a crash can cost
    round_trip = 0.0002

    def __init__(
        self, workers: int, kernel: str, pin: bool = False, nice: bool = False, devices: Sequence[Device] = ()
    ) -> None:
        if pin and not processes.CAN_PIN:
            raise InputError("this system cannot pin a process to a CPU; leave out --pin")
        seats = [*[None] * workers, *devices]
        if len(seats) > native.MAX_CHILDREN:
            raise InputError(f"this system allows {native.MAX_CHILDREN} workers at most")
        self.expected = [Joined(0, kernel, device=device) for device in seats]
        native.allow_files(2 * len(seats) + 64)
        self._nice = nice
        self._strikes = DeviceStrikes()  # by seat
        self._claims = ExitStack()
        self._cpus = dict(enumerate(claim_cpus(workers if pin else 0, self._claims)))  # by seat
        self._vacant = list(reversed(range(len(self.expected))))
        self._workers: dict[int, _Worker] = {}
        self._numbers = count(1)
        self._selector = selectors.DefaultSelector()
        self._failed_starts, self._last_retired = 0, ""
        self._patrol = Patrol()

    def lend(self, worker: int, job: Job) -> None:
        if worker in self._workers:
            self._patrol.expect(worker)
            self._send(self._workers[worker], job)

    def recall(self, worker: int, pieces: int) -> None:
        if worker in self._workers:
            self._send(self._workers[worker], pieces)

    def _send(self, worker: _Worker, message: object) -> None:
        try:
            worker.channel.send(message)
        except OSError:  # the next poll finds the socket closed
            worker.process.kill()
        self._watch(worker)

    def _watch(self, worker: _Worker) -> None:
        writing = selectors.EVENT_WRITE if worker.channel.unsent else 0
        self._selector.modify(worker.channel.socket, selectors.EVENT_READ | writing, worker)

    def poll(self, timeout: float) -> list[Event]:
        if not (self._workers or self._vacant):
            raise RunError(f"no worker is left: {self._last_retired}")
        for _ in range(min(len(self._vacant), STARTS_PER_POLL)):
            self._start(self._vacant.pop())
        # Windows refuses to select among no sockets.
        ready = self._selector.select(0 if self._vacant else timeout) if self._workers else []
        self._patrol.advance(timeout)
        events = [event for key, _ in ready for event in self._exchange(key.data)]
        for number in self._patrol.silent_since(self._patrol.now - HANG_SECONDS):
            events += self._lose(self._workers[number], f"hung for {HANG_SECONDS:g} s")
        return events

    def close(self) -> None:
        for worker in self._workers.values():
            worker.process.kill()
        for worker in list(self._workers.values()):
            self._release(worker)
        self._selector.close()
        self._claims.close()

    def _start(self, seat: int) -> None:
        like = self.expected[seat]
        processor = Processor(like.kernel, like.device.id if like.device else None)
        try:
            process, line = processes.start_python(protocol.__name__, nice=self._nice)
        except OSError as error:
            self._vacant.append(seat)
            self._failed_start(f"could not be made: {error.strerror}")
            return
        worker = _Worker(next(self._numbers), seat, process, Channel(line))
        self._patrol.expect(worker.number)
        self._workers[worker.number] = worker
        self._selector.register(line, selectors.EVENT_READ, worker)
        self._send(worker, (processor, self._cpus.get(seat)))

    def _exchange(self, worker: _Worker) -> list[Event]:
        channel, events = worker.channel, []
        try:
            channel.receive()
            channel.flush()
        except OSError:
            return self._lose(worker, _fate(_exit_code(worker.process, 0.2)))
        self._watch(worker)
        while channel.inbox:  # a failure is a worker's last message
            events += self._hear(worker, *channel.inbox.popleft())
        return events

    def _hear(self, worker: _Worker, kind: int, payload: Any) -> list[Event]:
        self._patrol.expect(worker.number, owing=kind in (protocol.PROGRESS, protocol.COMPILING))
        if kind == protocol.COMPILING:
            return []
        if kind == protocol.READY:
            worker.joined, self._failed_starts = True, 0
            return [replace(self.expected[worker.seat], worker=worker.number)]
        if kind == protocol.FAILURE:
            if isinstance(payload, InputError):
                raise payload
            return self._lose(worker, f"failed with {payload}", untrusted=isinstance(payload, RunError))
        if kind == protocol.RESULT:
            self._strikes.clear(worker.seat)
        return [(Reported if kind == protocol.PROGRESS else Returned)(worker.number, payload)]

    def _lose(self, worker: _Worker, cause: str, untrusted: bool = False) -> list[Event]:
        worker.process.kill()
        self._release(worker)
        if worker.joined and (device := self.expected[worker.seat].device):
            retired = self._strikes.retire(worker.seat, untrusted)
            if retired:
                self._last_retired = f"device {device.id} {DeviceStrikes.told(device, cause, retired=False)}"
            else:
                self._vacant.append(worker.seat)
            return [Lost(worker.number, DeviceStrikes.told(device, cause, retired), suspect=False)]
        self._vacant.append(worker.seat)
        if worker.joined:
            return [Lost(worker.number, cause)]
        self._failed_start(cause)
        return []

    def _failed_start(self, cause: str) -> None:
        self._failed_starts += 1
        if self._failed_starts >= len(self.expected) + MAX_FAILED_STARTS:
            raise RunError(f"workers keep dying as they start; the last {cause}")

    def _release(self, worker: _Worker) -> None:
        del self._workers[worker.number]
        self._patrol.expect(worker.number, owing=False)
        self._selector.unregister(worker.channel.socket)
        worker.channel.socket.close()
        _exit_code(worker.process, 1)


def _exit_code(process: Popen[bytes], patience: float) -> int | None:
    with suppress(TimeoutExpired):
        process.wait(patience)
    return process.returncode


def _fate(exit_code: int | None) -> str:
    if exit_code is None:
        return "closed its socket"
    if exit_code > 0xFFFF:  # a crash on Windows, whose codes are listed in hex
        return f"exited with code {exit_code:#x}"
    if exit_code >= 0:
        return f"exited with code {exit_code}"
    return f"was ended by signal {-exit_code} ({signal.strsignal(-exit_code)})"
