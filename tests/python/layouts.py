"""Device arrays in every layout, made and read without halfcl."""

import numpy as np
import pyopencl as cl
import pytest
from pyopencl.array import Array

import halfcl

LAYOUTS = ["dense", "transposed", "reversed", "gaps", "sub-buffer"]
each_layout = pytest.mark.parametrize("layout", LAYOUTS)

FILLER = 0x55


def put(queue, values, layout="dense"):
    values = np.asarray(values)
    shape, size = values.shape, values.itemsize
    room = [2 * n + 1 for n in shape] if layout == "gaps" else shape
    offset = 0 if layout == "dense" else 3 * size
    memory = np.full(offset + size * max(int(np.prod(room)), 1), FILLER, np.uint8)
    host = np.ndarray(room, values.dtype, memory, offset, order="F" if layout == "transposed" else "C")
    if layout in ("gaps", "reversed"):
        host = host[(slice(1, None, 2) if layout == "gaps" else slice(None, None, -1),) * len(shape) + (...,)]
    host[...] = values
    origin = queue.device.mem_base_addr_align // 8 if layout == "sub-buffer" else 0
    data = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, origin + memory.size)
    cl.enqueue_copy(queue, data, memory, dst_offset=origin, is_blocking=False).wait()
    if origin:
        data = data.get_sub_region(origin, memory.size)
    first = host.ctypes.data - memory.ctypes.data
    return Array(queue, shape, values.dtype, data=data, offset=first, strides=host.strides)


def restrided(x, shape, strides, offset=None):
    offset = x.offset if offset is None else offset
    return Array(x.queue, shape, x.dtype, data=x.base_data, offset=offset, strides=strides, events=x.events)


def _read(x):
    memory = np.empty(x.base_data.size, np.uint8)
    # On PoCL a blocking copy would wait for the whole of an out-of-order queue.
    cl.enqueue_copy(x.queue, memory, x.base_data, wait_for=x.events, is_blocking=False).wait()
    return memory, np.ndarray(x.shape, x.dtype, memory, x.offset if x.size else 0, x.strides if x.size else None)


def get(x):
    return _read(x)[1].copy() if x.size else np.empty(x.shape, x.dtype)


def assert_holds(x, expected, dtype=np.float16):
    np.testing.assert_array_equal(get(x), np.asarray(expected).astype(dtype), strict=True)


def assert_gaps_untouched(x):
    memory, elements = _read(x)
    elements[...] = np.full(x.dtype.itemsize, FILLER, np.uint8).view(x.dtype)[0]
    assert (memory == FILLER).all()


def refused(kind, pattern):
    """Expects an error that is both halfcl's and of this built-in kind."""
    return pytest.raises(kind, match=pattern, check=lambda error: isinstance(error, halfcl.Error))


class Foreign:
    """A host array of another library: it has DLPack, and nothing else."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()
