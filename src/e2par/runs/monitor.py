"""Turns a coordinator's state into the summaries of a run in progress."""

import math
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import replace

from e2par.puzzle.model import Board
from e2par.runs.coordinator import Coordinator
from e2par.runs.lease import LivePass
from e2par.runs.summary import DeviceUse, Host, PassUnderWay, Summary
from e2par.workers.driver import Device, Event, Joined, Lost, Reported, Returned

RATE_SECONDS = 5.0

_Source = tuple[str | None, Device | None]  # a host, and a device there or its cores


class Monitor:
    """For display only: it counts the progress of leases that may yet be lost."""

    def __init__(self, coordinator: Coordinator) -> None:
        self._coordinator = coordinator
        self._workers: dict[int, Joined] = {}
        self._kernels: set[str] = set()
        self._made: Counter[_Source] = Counter()  # placements
        self._history: deque[tuple[float, Counter[_Source]]] = deque()
        self._offloaded: dict[_Source, int] = {}  # for each device that has joined
        self._watched: tuple[int, LivePass] | None = None  # with its part

    @property
    def kernel(self) -> str:
        return "+".join(sorted(self._kernels))

    def observe(self, event: Event) -> None:
        """Call this before the coordinator handles the event."""
        match event:
            case Joined(worker):
                self._workers[worker] = event
                self._kernels.add(event.kernel)
                if event.device:
                    self._offloaded.setdefault(self._source(worker), 0)
            case Lost(worker):
                del self._workers[worker]
            case Reported(worker, progress):
                self._advance(worker, progress.placements, progress.live)
            case Returned(worker, result):
                self._advance(worker, sum(result.placements_by_depth), result.live)
                if result.offloaded:
                    self._offloaded[self._source(worker)] += result.offloaded

    def _source(self, worker: int) -> _Source:
        return self._workers[worker].host, self._workers[worker].device

    def devices(self, rates: Mapping[_Source, float] | None = None) -> tuple[DeviceUse, ...]:
        return tuple(
            DeviceUse(
                f"{device.name} on {host}" if host else device.name,
                made,
                (rates or {}).get((host, device), 0.0),
            )
            for (host, device), made in self._offloaded.items()
            if device
        )

    def _advance(self, worker: int, placements: int, live: LivePass | None) -> None:
        loans = self._coordinator.loans
        self._made[self._source(worker)] += placements - loans[worker].progress.placements
        part = loans[worker].lease.part.id
        if live and part == min(loan.lease.part.id for loan in loans.values()):
            # A worker knows the pass's best board only if it found it during this lease.
            known: Board = self._watched[1].best if self._watched and self._watched[0] == part else ()
            self._watched = part, live._replace(best=live.best or known)

    def live(self, counted: Summary) -> Summary:
        """The ledger's summary, brought up to the moment."""
        ledger = self._coordinator.ledger
        going = {a.tree.id for a in ledger.active if not (a.exhausted or ledger.spent(a))}
        corners = {
            c.id: replace(c, status="running")
            if c.status == "stopped" and (c.derived_from or c.id) in going
            else c
            for c in counted.corners
        }
        placements, held, workers = Counter[int](), Counter[int](), Counter[int]()
        for loan in self._coordinator.loans.values():
            part = loan.lease.part
            if ledger.accounts[part.corner].exhausted:  # by another pass, so this one will not count
                continue
            placements[part.corner] += loan.progress.placements
            held[part.corner] += loan.progress.held - part.held
            workers[part.corner] += 1
        for id, corner in ((id, corners[id]) for id in workers):
            corners[id] = replace(
                corner,
                placements=corner.placements + placements[id],
                backtracks=corner.backtracks + placements[id] - held[id],
                workers=workers[id],
            )
        rates = self._rates(counted.seconds)
        hosts = Counter(worker.host for worker in self._workers.values() if worker.host)
        left = self._coordinator.schedule.terms.ends_at - counted.seconds
        summary = replace(
            counted,
            status="running",
            paused=self._coordinator.paused,
            corners=tuple(corners.values()),
            workers=len(self._workers),
            rate=sum(rates.values()),
            hosts=tuple(
                Host(name, size, sum(rate for (host, _), rate in rates.items() if host == name))
                for name, size in sorted(hosts.items())
            ),
            devices=self.devices(rates),
            under_way=tuple(
                PassUnderWay(loan.lease.part.corner, loan.lease.part.walk.width, loan.progress.fraction)
                for loan in self._coordinator.loans.values()
                if not loan.lease.part.walk.complete
            ),
            seconds_left=max(left, 0.0) if math.isfinite(left) else None,
            incidents=tuple(self._coordinator.incidents),
        )
        return replace(summary, live_pass=self._live_pass(summary)) if self._watched else summary

    def _live_pass(self, summary: Summary) -> LivePass | None:
        live = self._watched and self._watched[1]
        if not live or summary.settings.restart:
            return live or None
        # With no restart, the whole run is one pass that all the workers share.
        totals = summary.seconds, summary.placements, summary.backtracks, summary.max_placed
        return LivePass(*totals, summary.best, live.current)

    def _rates(self, now: float) -> dict[_Source, float]:
        history = self._history
        if self._coordinator.paused:
            history.clear()
        history.append((now, self._made.copy()))
        while len(history) > 2 and (now - history[1][0] >= RATE_SECONDS or not history[1][1]):
            history.popleft()
        then, before = history[0]
        return {key: (made - before[key]) / (now - then) for key, made in self._made.items() if now > then}
