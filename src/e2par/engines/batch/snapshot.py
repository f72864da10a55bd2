"""Snapshots as portable bytes. docs/internals/run-format.md gives the format."""

import struct
import zlib
from collections import deque
from typing import TYPE_CHECKING

from e2par._core import MAX_WIDTH, SEARCH_VERSION, Search

if TYPE_CHECKING:
    from e2par._core import State

_CHECKSUM = struct.Struct("<I")
_HEADER = struct.Struct("<HIHH")  # search version, fingerprint, depths, levels
_MAX_BODY = 1 << 20  # 256 levels of 17 bits a board, and their counts, fit well within this
_MAX_PLACED = 1 << 63


class SnapshotError(ValueError):
    """The bytes are damaged, or are a snapshot of another search."""


def snapshot(search: Search) -> bytes:
    return _pack(search, search.snapshot())


def restore(search: Search, data: bytes) -> None:
    """Put a search that has the same plan and seed where the snapshot was taken."""
    if len(data) < _CHECKSUM.size + _HEADER.size:
        raise SnapshotError("the snapshot is cut short")
    if _CHECKSUM.unpack_from(data)[0] != zlib.crc32(data[_CHECKSUM.size :]):
        raise SnapshotError("the snapshot fails its checksum")
    *identity, levels = _HEADER.unpack_from(data, _CHECKSUM.size)
    depths = search.plan.depths
    if identity != [SEARCH_VERSION, search.fingerprint, depths] or levels > depths:
        raise SnapshotError("the snapshot is of another puzzle, order, seed or search version")
    counts = struct.Struct(f"<{depths}Q{levels}H")
    try:
        inflater = zlib.decompressobj()
        body = inflater.decompress(data[_CHECKSUM.size + _HEADER.size :], _MAX_BODY)
        numbers = counts.unpack_from(body)
        placed, ancestors = numbers[:depths], numbers[depths:]
        if not inflater.eof or sum(placed) >= _MAX_PLACED or max(ancestors, default=0) > MAX_WIDTH:
            raise ValueError("a count is out of range")
        search.restore(placed, ancestors, body[counts.size :])
    except (ValueError, struct.error, zlib.error) as error:
        raise SnapshotError(f"the snapshot is damaged: {error}") from None


def split(search: Search, pieces: int) -> list[tuple[bytes, int]]:
    """Cut the pending work into up to `pieces` disjoint snapshots, each with the placements that it holds.

    The search is left at one of them.
    """
    whole: list[tuple[bytes, int]] = []
    queue = deque([(snapshot(search), search.held())])
    while queue and len(whole) + len(queue) < pieces:
        data, held = queue.popleft()
        restore(search, data)
        gift = search.split()
        if gift is None:
            whole.append((data, held))
        else:
            kept = search.held()
            queue += [(snapshot(search), kept), (_pack(search, gift), held - kept)]
    return [*whole, *queue]


def _pack(search: Search, state: "State") -> bytes:
    placed, ancestors, bits = state
    body = struct.pack(f"<{len(placed)}Q{len(ancestors)}H", *placed, *ancestors) + bits
    data = _HEADER.pack(SEARCH_VERSION, search.fingerprint, len(placed), len(ancestors)) + zlib.compress(
        body, 1
    )
    return _CHECKSUM.pack(zlib.crc32(data)) + data
