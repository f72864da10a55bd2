"""The connection to a Dask scheduler: pinned tasks go out, and events come in."""

import asyncio
import errno
import logging
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future as Pending
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

import dask
from distributed import Client
from distributed.versions import VersionMismatchWarning

from e2par.errors import InputError
from e2par.workers.cluster_scheduler import Membership

CONNECT_SECONDS = 3
LAST_TRY_SECONDS = 0.5
CLOSE_SECONDS = 0.5
TASKS_PER_GRAPH = 256
CENSUS = "census"  # the topic of the answers to `ask_census`
_THREAD = "e2par-dask"


class Task(NamedTuple):
    key: tuple[Any, ...]
    address: str
    call: Callable[[], Any]  # the scheduler unpickles it, so it must name nothing of e2par's


class _Client(Client):
    def __del__(self) -> None:
        """Dask's would try to close it again, on a loop that has ended."""


class Connection:
    """Always a Client of its own: closing it ends every task, and leaves a caller's Client as it was.

    It has its own thread too, whose end stops whatever Dask is still retrying, and whose log is not shown.
    """

    def __init__(self, scheduler: Any) -> None:
        if not isinstance(scheduler, Client):
            self.address, security = _checked(scheduler), None
        elif scheduler.status == "running" and scheduler.scheduler is not None:
            self.address, security = str(scheduler.scheduler.address), scheduler.security
        else:
            raise InputError(f"the Dask Client is not connected: it is {scheduler.status}")
        self._inbox: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._census: Pending[None] | None = None
        self._topics: list[str] = []
        self._broken = False
        self._closing: Pending[None] = Pending()
        connected: Pending[Any] = Pending()
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._live(security, connected)], name=_THREAD, daemon=True
        )
        _hide_log()
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", VersionMismatchWarning)
                self._thread.start()
                if error := connected.exception():
                    raise InputError(f"cannot connect to a Dask scheduler at {self.address}: {_cause(error)}")
        except BaseException:
            self.close()
            raise
        self.versions_differ = any(each.category is VersionMismatchWarning for each in caught)
        self._client = connected.result()

    async def _live(self, security: Any, connected: Pending[Any]) -> None:
        client: Any = None
        self._loop = asyncio.get_running_loop()
        try:
            client = _Client(  # type: ignore[no-untyped-call]
                self.address,
                timeout=CONNECT_SECONDS,
                security=security,
                set_as_default=False,
                asynchronous=True,
            )
            # Dask's timeout does not cover a peer that accepts and then says nothing.
            async with asyncio.timeout(CONNECT_SECONDS + 0.5):
                await client
                await client.register_plugin(Membership())
            connected.set_result(client)
        except Exception as error:  # Dask raises many kinds, AssertionError among them
            timed_out = isinstance(error, TimeoutError) or isinstance(error.__cause__, TimeoutError)
            hidden = await _last_try(self.address, client.security) if timed_out else None
            connected.set_exception(hidden or error)
        await asyncio.wrap_future(self._closing)
        if client is not None:
            with suppress(Exception):  # the scheduler may be frozen or gone
                for topic in self._topics:  # or the scheduler would log that it cannot reach us
                    client.unsubscribe_topic(topic)
                await client.close(timeout=CLOSE_SECONDS)

    @property
    def broken(self) -> bool:
        """A Client reconnects by itself, but without its tasks and subscriptions."""
        self._broken |= bool(self._client.status != "running")
        return self._broken

    def subscribe(self, topic: str) -> None:
        self._topics.append(topic)
        self._client.subscribe_topic(topic, lambda event: self._inbox.put((topic, event[1])))

    def ask_census(self) -> None:
        """Ask for each worker's address and threads, unless the last answer is still to come."""

        async def ask() -> None:
            self._inbox.put((CENSUS, await self._client.nthreads()))

        if self._census is None or self._census.done():
            self._census = asyncio.run_coroutine_threadsafe(ask(), self._loop)

    def echo(self, topic: str) -> None:
        """The answer, an event of None, shows that the subscriptions still stand."""

        async def send() -> None:
            await self._client.log_event(topic, None)

        asyncio.run_coroutine_threadsafe(send(), self._loop)

    def receive(self, timeout: float) -> list[tuple[str, Any]]:
        """Topics and messages, in the order that the scheduler sent them."""
        try:
            first = self._inbox.get(timeout=timeout)
        except Empty:
            return []
        return [first, *(self._inbox.get() for _ in range(self._inbox.qsize()))]

    def submit(self, tasks: list[Task]) -> list[Any]:
        """A future for each task. Dropping one cancels its task. Tasks share graphs, which cost the most."""
        futures = []
        for start in range(0, len(tasks), TASKS_PER_GRAPH):
            batch = tasks[start : start + TASKS_PER_GRAPH]
            addresses = {task.key: [task.address] for task in batch}
            with dask.annotate(workers=addresses.get):  # type: ignore[attr-defined]
                graph = {task.key: (task.call,) for task in batch}
                futures += self._client.get(graph, list(graph), sync=False)
        return futures

    def close(self) -> None:
        self._closing.set_result(None)
        self._thread.join(CLOSE_SECONDS + 1)


async def _last_try(address: str, security: Any) -> OSError | None:
    """Dask's retries crowd up to its deadline, so the last may time out and hide why the others failed."""
    parts = _split(address)
    tls = security.get_connection_args("client")["ssl_context"] if parts.scheme == "tls" else None
    try:
        async with asyncio.timeout(LAST_TRY_SECONDS):
            (await asyncio.open_connection(parts.hostname, parts.port, ssl=tls))[1].close()
    except OSError as error:
        return error
    return None


def _hide_log() -> None:
    """Dask logs tracebacks for what the driver reports in a line, and they would tear the dashboard."""
    loggers = map(logging.getLogger, ("distributed", "tornado", "asyncio", None))
    for handler in filter(None, [logging.lastResort, *(each for log in loggers for each in log.handlers)]):
        handler.addFilter(_from_elsewhere)


def _from_elsewhere(record: logging.LogRecord) -> bool:
    return record.threadName != _THREAD


def _split(address: str) -> SplitResult:
    return urlsplit(address if "://" in address else f"//{address}")


def _checked(address: Any) -> str:
    if not isinstance(address, str):
        raise InputError(f"the scheduler must be an address or a Dask Client, not {type(address).__name__}")
    with suppress(ValueError):
        parts = _split(address)
        if parts.port and parts.hostname not in (None, "0.0.0.0", "::") and parts.scheme != "inproc":
            return address
    raise InputError(f"{address!r} is not a scheduler's address; write tcp://HOST:PORT or tls://HOST:PORT")


def _cause(error: BaseException) -> str:
    chain = [error]
    while cause := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(cause)
    text = " ".join(map(repr, chain))
    if "ConnectionRefusedError" in text or f"[Errno {errno.ECONNREFUSED}]" in text:
        return "nothing is listening there"
    if "gaierror" in text:
        return "the host name is not known"
    if isinstance(error, FileNotFoundError):
        return "a file named in Dask's TLS settings is missing"
    if "CERTIFICATE_VERIFY_FAILED" in text:
        return "its certificate is not signed by the authority in Dask's TLS settings"
    if isinstance(error, TypeError) and "ssl_context" in text:
        return "tls:// needs certificates in Dask's settings (distributed.comm.tls)"
    if any(word in text for word in ("Closed", "Reset", "SSL")):
        return "the handshake failed; check the port, tcp:// against tls://, and the certificates"
    if "Timeout" in text or "Timed out" in text:
        return f"no answer in {CONNECT_SECONDS} s"
    return str(error).partition("\n")[0] or type(error).__name__
