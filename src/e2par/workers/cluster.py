"""The cluster driver: each thread of a Dask worker is a seat, and each job is a task pinned to its worker.

Every task bears a ticket, and a seat honours only its current one. Whatever Dask runs twice, or runs after
its seat was given up, is therefore not heard.

Nothing may connect to a worker, which may be behind an SSH tunnel. So all goes by tasks and events, and
neither `Client.run` nor a worker plugin's `Client.register_plugin` will do.
"""

import pickle
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

from e2par import __version__
from e2par.engines import engine_versions
from e2par.errors import InputError, RunError
from e2par.workers.cluster_client import CENSUS, Connection, Task
from e2par.workers.cluster_worker import GONE, JOINED, TOPIC, recall_key, task_key
from e2par.workers.driver import Device, DeviceStrikes, Event, Job, Joined, Lost, Notice, Reported, Returned
from e2par.workers.patrol import Patrol
from e2par.workers.worker import COMPILING, FAILURE, PROGRESS, READY

UNPROBED = Joined(0, "")
USUAL_MEMORY = 2 << 30  # of a worker that has no limit
HANG_SECONDS = 14.0  # beyond `job_seconds`, for which a job may queue behind another run's
CENSUS_SECONDS = 5.0
SCHEDULER_SILENCE_SECONDS = 60.0
PATIENCE_SECONDS = 1.5  # with no worker, before saying so
REPORTS_PER_SECOND = 250  # from all seats together

# Both travel as source, so that the scheduler needs no e2par, and the probe runs whatever a worker has.
_SERVE = "from e2par.workers.cluster_worker import serve; serve(*arguments)"
_PROBE = """
import socket, distributed
facts = {"host": socket.gethostname()}
try:
    import e2par
    facts["version"] = str(e2par.__version__)
    from e2par.workers.cluster_worker import probe
    facts.update(probe(*devices))
except Exception as error:
    facts["error"] = f"{type(error).__name__}: {error}"
distributed.get_worker().log_event(run, (ticket, kind, facts))
"""


@dataclass(eq=False)
class _Seat:
    address: str
    threads: int = 1  # that its probe speaks for
    joined: Joined = UNPROBED
    ticket: int = 0  # 0 while idle
    futures: list[Any] = field(default_factory=list)


class Cluster:
    expected = ()

    def __init__(self, scheduler: Any, kernel: str, gpu: bool = False, devices: Sequence[int] = ()) -> None:
        self._connection, self._kernel, self._devices = Connection(scheduler), kernel, (gpu, list(devices))
        self._strikes = DeviceStrikes()  # by host and device
        self._claimed: set[tuple[str | None, Device]] = set()  # by a seat, or retired
        self._deviceless: set[str] = set()  # hosts
        self._run = f"e2par-{secrets.token_hex(8)}"  # names its tasks and its topic
        self._workers: dict[str, list[_Seat]] = {}  # by address; one that was left out has no seats
        self._threads: dict[str, int] = {}
        self._seats: dict[int, _Seat] = {}  # those that have joined, by number
        self._tickets: dict[int, _Seat] = {}
        self._numbers, self._ticket_numbers = count(1), count(1)
        self._outbox: list[tuple[int, Task]] = []
        self._spent: list[Any] = []  # futures to drop once the next tasks are on their way
        self._events: list[Event] = []
        self._expected: set[str] = set()  # addresses that have come since the last census
        self._left_out = ""
        self._waiting = False
        self._patrol = Patrol()
        self._next_census = self._scheduler_heard = self._seated_at = 0.0
        self._connection.subscribe(self._run)
        self._connection.subscribe(TOPIC)
        if self._connection.versions_differ:
            self._events.append(Notice("the cluster's versions of Python or Dask differ from this machine's"))

    @property
    def job_seconds(self) -> float:
        """Longer on a large cluster, so that the leases a second stay within the scheduler's reach."""
        return max(16.0, len(self._seats) / 32)

    @property
    def round_trip(self) -> float:
        """Allows for a real network, and for the queue when all seats return at once."""
        return 0.04 + len(self._seats) / 25_000

    def lend(self, worker: int, job: Job) -> None:
        if seat := self._seats.get(worker):
            ticket, report_seconds = self._issue(seat), len(self._seats) / REPORTS_PER_SECOND
            self._patrol.expect(worker)
            device = seat.joined.device
            processor = seat.joined.kernel, device.id if device else None
            arguments = self._run, ticket, processor, report_seconds, pickle.dumps(job)
            call = partial(exec, _SERVE, {"arguments": arguments})
            self._outbox.append((ticket, Task(task_key(self._run, ticket), seat.address, call)))

    def recall(self, worker: int, pieces: int) -> None:
        if (seat := self._seats.get(worker)) and seat.ticket:
            key = recall_key(self._run, seat.ticket, next(self._ticket_numbers), pieces)
            self._outbox.append((seat.ticket, Task(key, seat.address, int)))

    def poll(self, timeout: float) -> list[Event]:
        broken = self._connection.broken
        try:
            self._send()
        except Exception:  # a Client that is closing raises many kinds
            if not (broken := self._connection.broken):
                raise
        # On a large cluster, a pause that is nothing beside a lease lets many leases share a graph.
        time.sleep(pause := min(len(self._seats) / 100_000, timeout))
        messages = self._connection.receive(0 if broken or self._events else timeout - pause)
        self._patrol.advance(timeout)
        for topic, message in messages:
            if topic != CENSUS:  # which a Client that has lost its subscriptions still gets
                self._scheduler_heard = self._patrol.now
            self._hear(topic, message)
        if not self._events:  # results that have arrived are handed over first
            if broken:
                raise self._lost_scheduler("closed the connection")
            if self._patrol.now - self._scheduler_heard > SCHEDULER_SILENCE_SECONDS:
                raise self._lost_scheduler(f"has not answered for {SCHEDULER_SILENCE_SECONDS:g} s")
        self._check_seats()
        events, self._events = self._events, []
        return events

    def close(self) -> None:
        self._connection.close()

    def _lost_scheduler(self, how: str) -> RunError:
        return RunError(f"lost the Dask scheduler at {self._connection.address}: it {how}")

    def _issue(self, seat: _Seat) -> int:
        seat.ticket = next(self._ticket_numbers)
        self._tickets[seat.ticket] = seat
        return seat.ticket

    def _void(self, seat: _Seat) -> None:
        self._tickets.pop(seat.ticket, None)
        self._patrol.expect(seat.joined.worker, owing=False)
        self._spent += seat.futures
        seat.ticket, seat.futures = 0, []

    def _send(self) -> None:
        due = [(self._tickets[ticket], task) for ticket, task in self._outbox if ticket in self._tickets]
        self._outbox.clear()
        for (seat, _), future in zip(due, self._connection.submit([task for _, task in due]), strict=True):
            seat.futures.append(future)
        self._spent.clear()
        if self._patrol.now >= self._next_census:  # finds the earliest workers, and tests the scheduler
            self._next_census = self._patrol.now + CENSUS_SECONDS
            self._connection.echo(self._run)
            self._connection.ask_census()
        elif self._expected:
            self._connection.ask_census()

    def _hear(self, topic: str, message: Any) -> None:
        if topic == CENSUS:
            for address, threads in message.items():
                self._meet(address, threads)
        elif topic == self._run and message:
            self._hear_task(*message)
        elif topic == TOPIC:
            change, address = message
            if change == JOINED:
                self._expected.add(address)
                return
            self._part_with(address, left=change != GONE)
            if change == GONE:
                self._expected.discard(address)
                self._workers.pop(address, None)

    def _hear_task(self, ticket: int, kind: int, payload: Any) -> None:
        if (seat := self._tickets.get(ticket)) is None:
            return
        if kind in (PROGRESS, COMPILING):
            self._patrol.expect(seat.joined.worker)
            if kind == PROGRESS:
                self._events.append(Reported(seat.joined.worker, pickle.loads(payload)))
            return
        self._void(seat)
        if kind == READY:
            self._admit(seat, payload)
        elif kind == FAILURE:
            if isinstance(error := pickle.loads(payload), InputError):
                raise error
            self._replace(seat, f"failed with {error}", untrusted=isinstance(error, RunError))
        else:
            self._strikes.clear((seat.joined.host, seat.joined.device))
            self._events.append(Returned(seat.joined.worker, pickle.loads(payload)))

    def _meet(self, address: str, threads: int) -> None:
        self._expected.discard(address)
        if address not in self._workers and not self._connection.broken:
            self._workers[address], self._threads[address] = [], threads
            self._probe(_Seat(address, threads))

    def _probe(self, seat: _Seat) -> None:
        """A task like any other, so a seat joins only once a thread is free for it."""
        self._workers[seat.address].append(seat)
        ticket = self._issue(seat)
        call = partial(
            exec, _PROBE, {"devices": self._devices, "run": self._run, "ticket": ticket, "kind": READY}
        )
        self._outbox.append((ticket, Task(task_key(self._run, ticket), seat.address, call)))

    def _admit(self, probed: _Seat, facts: dict[str, Any]) -> None:
        seats = self._workers[probed.address]
        seats.remove(probed)
        if flaw := _flaw(facts, self._kernel):
            self._left_out = f"left out {facts['host']} ({probed.address}): {flaw}"
            self._events.append(Notice(self._left_out))
            return
        kernel = facts["kernels"][0] if self._kernel == "auto" else self._kernel
        memory = (facts["memory"] or USUAL_MEMORY) // 2 // self._threads[probed.address]
        for _ in range(probed.threads):
            joined = Joined(next(self._numbers), kernel, facts["host"], self._claim_device(facts), memory)
            seats.append(seat := _Seat(probed.address, joined=joined))
            self._seats[joined.worker] = seat
            self._events.append(joined)
        if self._waiting:
            self._waiting = False
            self._announce(f"the wait is over: {facts['host']} has joined")

    def _claim_device(self, facts: dict[str, Any]) -> Device | None:
        """Each device of a host takes one of its threads."""
        host = facts["host"]
        if "no_device" in facts and host not in self._deviceless:
            self._deviceless.add(host)
            self._announce(f"{host} offers only its cores: {facts['no_device']}")
        for device in map(Device._make, facts.get("devices", ())):
            if (host, device) not in self._claimed:
                self._claimed.add((host, device))
                return device
        return None

    def _lose(self, seat: _Seat, cause: str, suspect: bool, untrusted: bool = False) -> None:
        self._void(seat)
        joined = seat.joined
        if not self._seats.pop(joined.worker, None):
            return
        if device := joined.device:
            retired = suspect and self._strikes.retire((joined.host, device), untrusted)
            cause, suspect = DeviceStrikes.told(device, cause, retired), False
            if not retired:
                self._claimed.remove((joined.host, device))
        self._events.append(Lost(joined.worker, f"on {joined.host} {cause}", suspect))

    def _replace(self, seat: _Seat, cause: str, untrusted: bool = False) -> None:
        """The thread takes a new seat if it ever answers again."""
        self._lose(seat, cause, suspect=True, untrusted=untrusted)
        self._workers[seat.address].remove(seat)
        self._probe(_Seat(seat.address))

    def _part_with(self, address: str, left: bool) -> None:
        seats = self._workers.get(address, [])
        for seat in seats:
            self._lose(seat, "left" if left else "died", suspect=not left and bool(seat.ticket))
        seats.clear()

    def _check_seats(self) -> None:
        limit = self.job_seconds + HANG_SECONDS
        # While the scheduler itself is silent, no worker is to blame.
        for worker in self._patrol.silent_since(self._scheduler_heard - limit):
            self._replace(self._seats[worker], f"was silent for {limit:.0f} s")
        if self._seats:
            self._seated_at = self._patrol.now
        elif not self._waiting and self._patrol.now - self._seated_at >= PATIENCE_SECONDS:
            self._waiting = True
            self._announce(f"waiting for workers at {self._connection.address}")

    def _announce(self, text: str) -> None:
        """The dashboard shows only the last notice, so this one must not hide a worker that was left out."""
        self._events.append(Notice(f"{text}; {self._left_out}" if self._left_out else text))


def _flaw(facts: dict[str, Any], kernel: str) -> str | None:
    """Why the worker that gave these facts cannot take part."""
    if facts.get("version", __version__) != __version__:
        return f"it has e2par {facts['version']}, not {__version__}"
    if "error" in facts:
        return f"it cannot import e2par ({facts['error']})"
    for engine, version in engine_versions().items():
        if (theirs := facts["engines"].get(engine)) != version:
            return f"its e2par has {engine} search version {theirs}, not {version}"
    if kernel not in ("auto", *facts["kernels"]):
        return f"it cannot run the {kernel} kernel; it has {', '.join(facts['kernels'])}"
    return None
