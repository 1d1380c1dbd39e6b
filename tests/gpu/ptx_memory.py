"""The memories of the PTX interpreter. Every access is checked for its bounds and its alignment."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
WARP, BANKS = 32, 32
# In place of an item's number.
NOBODY, SEVERAL, COPY = -1, -2, -3


class Fault(Exception):
    """The kernel did what a GPU does not allow, or what gives no sure result."""


def bytes_at(addresses: Array, size: int, end: int) -> Array:
    if (addresses % size).any() or (addresses < 0).any() or (addresses + size > end).any():
        raise Fault(f"an access of {size} bytes is misaligned or out of bounds")
    return addresses[:, None] + np.arange(size)


class GlobalMemory:
    """A kernel's buffers and its last parameter, a struct. Each has 2^32 addresses to itself."""

    def __init__(self, kernel: str, arguments: list[bytes]) -> None:
        *buffers, struct = arguments
        # The parameters that point to the buffers follow the struct.
        pointers = [np.uint64(number + 1 << 32 if buffer else 0).tobytes() for number, buffer in enumerate(buffers)]
        self.regions = [np.frombuffer(each, np.uint8).copy() for each in (*buffers, struct, *pointers)]
        places = [*range(len(arguments), len(self.regions)), len(buffers)]
        self.symbols = {f"{kernel}_param_{number}": place + 1 << 32 for number, place in enumerate(places)}

    def locate(self, addresses: Array, size: int) -> tuple[Array, Array]:
        number = int(addresses[0] >> 32) if len(addresses) else 1
        region = self.regions[number - 1] if 0 < number <= len(self.regions) else np.empty(0)
        return region, bytes_at(addresses - (number << 32), size, len(region))

    def read(self, addresses: Array, size: int) -> Array:
        region, places = self.locate(addresses, size)
        data: Array = region[places]
        return data

    def write(self, addresses: Array, data: Array) -> None:
        region, places = self.locate(addresses, data.shape[1])
        region[places] = data


def bank_conflicts(items: Array, addresses: Array, size: int) -> int:
    """A warp is served 128 bytes at a time. Each further word that those lanes want from a bank takes another turn."""
    turn = items // min(WARP, 4 * BANKS // size)
    words = np.unique(turn[:, None] << 20 | addresses[:, None] // 4 + np.arange(max(size // 4, 1)))
    return len(words) - len(np.unique(words >> 20 << 20 | words % BANKS))


class SharedMemory:
    """Knows who has read and written each byte since the last barrier. A copy lands as late as it may."""

    START = 1024

    def __init__(self, size: int) -> None:
        self.data = np.full(size, 0xFF, np.uint8)
        self.reader, self.writer = np.full(size, NOBODY), np.full(size, NOBODY)
        self.batches: list[list[tuple[Array, Array, Array]]] = [[]]
        self.conflicts = 0

    def barrier(self) -> None:
        self.reader[:] = NOBODY
        self.writer[self.writer != COPY] = NOBODY

    def claim(self, items: Array, addresses: Array, size: int, rivals: list[Array]) -> Array:
        places = bytes_at(addresses - self.START, size, len(self.data))
        if any(((last[places] != NOBODY) & (last[places] != items[:, None])).any() for last in rivals):
            raise Fault("a race in shared memory")
        self.conflicts += bank_conflicts(items, addresses, size)
        return places

    def read(self, items: Array, addresses: Array, size: int) -> Array:
        places = self.claim(items, addresses, size, [self.writer])
        earlier = self.reader[places]
        self.reader[places] = items[:, None]
        is_shared = (self.reader[places] != items[:, None]) | (earlier != NOBODY) & (earlier != items[:, None])
        self.reader[places[is_shared]] = SEVERAL
        data: Array = self.data[places]
        return data

    def claim_to_write(self, items: Array, addresses: Array, size: int) -> Array:
        if len(np.unique(addresses)) < len(addresses):
            raise Fault("a race in shared memory, within one instruction")
        return self.claim(items, addresses, size, [self.reader, self.writer])

    def write(self, items: Array, addresses: Array, data: Array) -> None:
        places = self.claim_to_write(items, addresses, data.shape[1])
        self.data[places], self.writer[places] = data, items[:, None]

    def start_copy(self, items: Array, addresses: Array, data: Array) -> None:
        places = self.claim_to_write(items, addresses, data.shape[1])
        self.writer[places] = COPY
        self.batches[-1].append((items, places, data))

    def end_batch(self) -> None:
        self.batches.append([])

    def await_batches(self, left: int) -> None:
        while len(self.batches) - 1 > left:
            for items, places, data in self.batches.pop(0):
                self.data[places], self.writer[places] = data, items[:, None]
