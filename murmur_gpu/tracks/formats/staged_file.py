"""A file that changes only from one whole state to the next, for h5py to use as its file object.

HDF5 rewrites its index in place, and stopping halfway can cost every frame. So its writes are held back. A
commit appends what is new, and then a journal of what is to be overwritten. Both lie past the superblock's
end-of-file address, where HDF5 has no data. Only then does it overwrite, and last it cuts the journal off.
"""

import io
import os
import struct
import zlib
from typing import Any

import numpy as np

from murmur_gpu.io.atomic import write_at

_MARK = b"murmur journal 1"
_ENTRY = struct.Struct("<QQ")  # a write's offset and length; its bytes follow
_FOOTER = struct.Struct("<QI16s")  # the entries' length, their CRC-32, and the mark


class StagedFile(io.RawIOBase):
    """A commit that a kill cut short is read as if finished. Opening the file to write finishes it."""

    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self._committed = self._size = self._file.seek(0, os.SEEK_END)
        self._place = 0
        self._held: list[tuple[int, bytes]] = []
        journal, at = self._journal(), 0
        while at < len(journal):
            offset, length = _ENTRY.unpack_from(journal, at)
            at += _ENTRY.size + length
            self._held.append((offset, journal[at - length : at]))
        if journal and file.writable():
            self._overwrite(self._held, self._size - len(journal) - _FOOTER.size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._place = offset + (0, self._place, self._size)[whence]
        return self._place

    def truncate(self, size: int | None = None) -> int:
        self._size = self._place if size is None else size
        return self._size

    def write(self, data: Any) -> int:
        held = bytes(data)
        self._held.append((self._place, held))
        self._place += len(held)
        self._size = max(self._size, self._place)
        return len(held)

    def readinto(self, buffer: Any) -> int:
        view, start = memoryview(buffer).cast("B"), self._place
        self._file.seek(start)
        count = self._file.readinto(view) or 0
        view[count:] = bytes(len(view) - count)
        self._overlay(view, start)
        self._place += len(view)
        return len(view)

    def commit(self) -> None:
        end = reached = self._committed
        overwrites = [self._changed(at, min(len(data), end - at)) for at, data in self._held if at < end]
        journal = b"".join(_ENTRY.pack(offset, len(data)) + data for offset, data in overwrites)
        try:
            for offset, data in [*self._held, (self._size, b"")]:
                if offset + len(data) > end:
                    start = max(offset, end)
                    self._put(reached, bytes(max(start - reached, 0)))  # a hole would need room later
                    self._put(start, memoryview(data)[start - offset :])
                    reached = max(reached, offset + len(data))
            self._put(reached, journal + _FOOTER.pack(len(journal), zlib.crc32(journal), _MARK))
        except OSError:
            self._file.truncate(end)
            raise
        self._overwrite(overwrites, reached)

    def close(self) -> None:
        """What has not been committed is dropped."""
        self._file.close()
        super().close()

    def _overlay(self, view: memoryview, start: int) -> None:
        for offset, data in self._held:
            low, high = max(offset, start), min(offset + len(data), start + len(view))
            if low < high:
                view[low - start : high - start] = data[low - offset : high - offset]

    def _changed(self, offset: int, length: int) -> tuple[int, bytes]:
        """The part of that range which the held writes alter. HDF5 writes a whole chunk to add one row."""
        self._file.seek(offset)
        old = np.frombuffer(self._file.read(length), np.uint8)
        self._overlay((new := old.copy()).data, offset)
        differs = (old != new).tobytes()
        first = max(differs.find(True), 0)
        return offset + first, new[first : differs.rfind(True) + 1].tobytes()

    def _overwrite(self, writes: list[tuple[int, bytes]], journal_at: int) -> None:
        for offset, data in writes:
            self._put(offset, data)
        self._held, self._committed = [], self._file.truncate(journal_at)
        self._size = min(self._size, journal_at)

    def _journal(self) -> bytes:
        """The entries of the journal with which the file ends, if it is whole."""
        end = self._file.seek(max(self._size - _FOOTER.size, 0))
        length, checksum, mark = _FOOTER.unpack(self._file.read(_FOOTER.size).ljust(_FOOTER.size))
        if mark != _MARK or length > end:
            return b""
        self._file.seek(end - length)
        entries = self._file.read(length)
        return entries if zlib.crc32(entries) == checksum else b""

    def _put(self, offset: int, data: bytes | memoryview) -> None:
        write_at(self._file, offset, data)
