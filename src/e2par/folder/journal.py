"""The checkpoints since run.sqlite was written, as records of the rows that changed.

The records' texts are pieces of one Zstandard stream, so a row costs only what differs from its last version.
Blobs are compressed already. docs/internals/run-format.md gives the format.
"""

import io
import json
import os
import struct
import zlib

import zstandard

from e2par.folder.database import Patch

PAGE = 4096  # a record has pages of its own, so that a torn write cannot reach the one before
_HEAD = struct.Struct("<8sIII")  # the journal's salt, the text's size, the blobs' size, and a checksum
# Level 16 is the first to parse optimally, which halves the cost of counts whose last digits have changed.
_LEVEL = zstandard.ZstdCompressionParameters.from_level(16, window_log=22, chain_log=20, hash_log=18)


def _checksum(at: int, salt: bytes, text: bytes, blobs: bytes) -> int:
    return zlib.crc32(b"%d %d " % (at, len(text)) + salt + text + blobs)


class Encoder:
    """Makes one journal's records. Each can be read only after all those before it."""

    def __init__(self) -> None:
        self.size = 0  # of the records so far
        self._salt = os.urandom(8)  # tells them from whatever else a crash leaves in the file
        self._stream = zstandard.ZstdCompressor(compression_params=_LEVEL).compressobj()

    def record(self, patch: Patch) -> bytes:
        blobs, fields = io.BytesIO(), patch._asdict() | {"rows": list(patch.rows.items())}
        text = json.dumps(fields, default=lambda blob: {"blob": blobs.write(blob)}).encode()
        text = self._stream.compress(text) + self._stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
        checksum = _checksum(self.size, self._salt, text, blobs.getvalue())
        record = _HEAD.pack(self._salt, len(text), blobs.tell(), checksum) + text + blobs.getvalue()
        record += bytes(-len(record) % PAGE)
        self.size += len(record)
        return record


def replay(data: bytes) -> Patch:
    """All records as one, or ValueError. A crash can tear only the last record, and never the first."""
    file, stream = io.BytesIO(data), zstandard.ZstdDecompressor().decompressobj()
    rows, fields, at = {}, None, 0
    while len(head := file.read(_HEAD.size)) == _HEAD.size:
        salt, text_size, blobs_size, checksum = _HEAD.unpack(head)
        text, blobs = file.read(text_size), io.BytesIO(file.read(blobs_size))
        if salt != data[:8] or checksum != _checksum(at, salt, text, blobs.getvalue()):
            break
        fields = json.loads(stream.decompress(text))
        for key, row in fields["rows"]:
            rows[tuple(key)] = row and {
                column: blobs.read(value["blob"]) if isinstance(value, dict) else value
                for column, value in row.items()
            }
        at = file.seek(-file.tell() % PAGE, os.SEEK_CUR)
    if fields is None or data.find(data[:8], at + 1) > 0:
        raise ValueError(f"the record at byte {at} fails its checksum")
    return Patch(**fields | {"rows": rows})
