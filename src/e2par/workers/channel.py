"""Pickled messages over a socket. No call waits, so a peer that freezes in mid-message holds nobody up."""

import pickle
import socket
from collections import deque
from contextlib import suppress
from typing import Any

HEADER_BYTES = 8  # a message's length
CHUNK_BYTES = 1 << 16


class Channel:
    """Its calls raise OSError once the peer is gone."""

    def __init__(self, line: socket.socket) -> None:
        line.setblocking(False)
        if line.family in (socket.AF_INET, socket.AF_INET6):  # as a pair of sockets is on Windows
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.socket = line
        self.inbox: deque[Any] = deque()
        self.unsent = bytearray()
        self._unread = bytearray()

    def send(self, message: object) -> None:
        """What the socket cannot take yet stays `unsent`, for `flush`."""
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        self.unsent += len(data).to_bytes(HEADER_BYTES) + data
        self.flush()

    def flush(self) -> None:
        with suppress(BlockingIOError):
            while self.unsent:
                del self.unsent[: self.socket.send(self.unsent)]

    def receive(self) -> None:
        """Read some of what has come, and put any whole messages in the `inbox`."""
        try:
            chunk = self.socket.recv(CHUNK_BYTES)
        except BlockingIOError:
            return
        if not chunk:
            raise ConnectionResetError
        unread = self._unread
        unread += chunk
        while len(unread) >= (end := HEADER_BYTES + int.from_bytes(unread[:HEADER_BYTES])):
            data = unread[HEADER_BYTES:end]
            del unread[:end]
            self.inbox.append(pickle.loads(data))
