"""Each array argument of each kind of routine, wrong in each way: the error names it, and nothing changes."""

import inspect
import pickle

import numpy as np
import pyopencl as cl
import pytest
from layouts import assert_holds, get, put, refused, restrided
from pyopencl.array import Array

import halfcl

V, M, IMAGE = (3,), (3, 3), (3, 3, 3, 3)

# A shape stands for an array.
CALLS = {
    "axpy": {"alpha": 2, "x": V, "y": V},
    "axpby": {"alpha": 2, "x": M, "beta": 2, "y": M},
    "scal": {"alpha": 2, "x": V},
    "fill": {"value": 2, "x": V},
    "copy": {"x": V, "y": V},
    "swap": {"x": V, "y": V},
    "rot": {"x": V, "y": V, "c": 2, "s": 2},
    "had": {"alpha": 2, "x": V, "y": V, "beta": 2, "z": V},
    "random_uniform": {"x": V, "seed": 2, "counter": 2},
    "dot": {"x": V, "y": V, "out": ()},
    "nrm2": {"x": V, "out": ()},
    "amax": {"x": V},
    "exp": {"x": M, "out": M},
    "add": {"x": M, "y": V, "out": M},
    "cast": {"x": M, "out": M},
    "sum": {"x": M, "axis": 0, "out": V},
    "argmax": {"x": V},
    "softmax": {"x": M, "axis": 0, "scale": 2, "mask": V, "out": M},
    "layer_norm": {"x": M, "gain": V, "bias": V, "epsilon": 2, "out": M},
    "gather": {"table": M, "indices": 0, "axis": 0, "out": V},
    "matmul": {"a": M, "b": M, "alpha": 2, "bias": V, "beta": 2, "addend": M, "out": M},
    "gemm": {"alpha": 2, "a": M, "b": M, "beta": 2, "c": M},
    "gemv": {"alpha": 2, "a": M, "x": V, "beta": 2, "y": V},
    "ger": {"alpha": 2, "x": V, "y": V, "a": M},
    "symm": {"alpha": 2, "a": M, "b": M, "beta": 2, "c": M},
    "trsv": {"a": M, "x": V},
    "conv2d": {"x": IMAGE, "weights": IMAGE, "bias": V, "addend": (1,), "out": (3, 3, 1, 1)},
    "pool2d": {"x": IMAGE, "size": 1, "out": IMAGE},
}
ARRAYS = [(routine, name) for routine, call in CALLS.items() for name in call if isinstance(call[name], tuple)]
NUMBERS = [(routine, name) for routine, call in CALLS.items() for name in call if isinstance(call[name], int)]

FAULTS = {
    "on the host": lambda x: np.ones(x.shape, x.dtype),
    "a string": lambda x: "x",
    "complex": lambda x: put(x.queue, np.ones(x.shape, np.complex64)),
    "big-endian": lambda x: put(x.queue, np.ones(x.shape, x.dtype.newbyteorder())),
    "an odd offset": lambda x: restrided(x, x.shape, x.strides, offset=1),
    "a negative offset": lambda x: restrided(x, x.shape, x.strides, offset=-2),
    "past the end": lambda x: restrided(x, x.shape, x.strides, offset=2),
    "a huge offset": lambda x: restrided(x, x.shape, x.strides, offset=2**70),
    "huge strides": lambda x: restrided(x, x.shape or V, (2**70,) * max(x.ndim, 1)),
    "odd strides": lambda x: restrided(x, x.shape or V, (1,) * max(x.ndim, 1)),
    "without a buffer": lambda x: Array(x.queue, x.shape, x.dtype, data=object()),
}


def assert_refused(queue, routine, name, spoil):
    call = CALLS[routine]
    arrays = {key: put(queue, np.ones(call[key], np.float16)) for key in call if isinstance(call[key], tuple)}
    arguments = call | arrays
    with pytest.raises(halfcl.Error, match=rf"(^|: ){name} "):
        getattr(halfcl, routine)(**arguments | {name: spoil(arguments[name])})
    assert all((get(x) == 1).all() for x in arrays.values())


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("routine, name", ARRAYS)
def test_a_bad_array_is_named(queue, routine, name, fault):
    assert_refused(queue, routine, name, FAULTS[fault])


@pytest.mark.parametrize("routine, name", [each for each in ARRAYS if each[0] not in ("copy", "cast", "fill")])
def test_an_integer_array_is_named(queue, routine, name):
    assert_refused(queue, routine, name, lambda x: put(queue, np.ones(x.shape, np.int32)))


@pytest.mark.parametrize("routine, name", [each for each in ARRAYS if each[1] in ("weights", "bias", "mask", "b")])
def test_another_context_is_named(queue, other_queue, routine, name):
    assert_refused(queue, routine, name, lambda x: put(other_queue, get(x)))


@pytest.mark.parametrize("bad", ["2", 2j, 10**400, np.ones(2), object()], ids=lambda bad: type(bad).__name__)
@pytest.mark.parametrize("routine, name", NUMBERS)
def test_a_bad_number_is_named(queue, routine, name, bad):
    assert_refused(queue, routine, name, lambda _: bad)


def test_the_messages(queue, other_queue, integers):
    x, a = put(queue, integers(3)), put(queue, integers(2, 3))
    with refused(TypeError, "x must be a pyopencl.array.Array on the device, not numpy.ndarray: .*to_device"):
        halfcl.axpy(1, integers(3), x)
    with refused(TypeError, "^tensor_unary: x has type HALFCL_F32, but must have HALFCL_F16$"):
        halfcl.exp(put(queue, integers(3, dtype=np.float32)))
    with refused(ValueError, "x belongs to another context"):
        halfcl.axpy(1, put(other_queue, integers(3)), x)
    with refused(ValueError, "y belongs to another context"):
        halfcl.add(x[:0], halfcl.to_device(other_queue, integers(0)))
    with refused(ValueError, r"x \(3,\) and y \(3, 2\) do not broadcast"):
        halfcl.add(x, a.T)
    with refused(ValueError, r"x has shape \(2, 3\), which does not broadcast to \(3\)"):
        halfcl.axpy(1, a, x)
    with refused(ValueError, r"a has shape \(2, 3\) and b has \(2, 3\): the inner dimensions are 3 and 2"):
        halfcl.matmul(a, a)
    with refused(ValueError, "x has shape .* must be a vector"):
        halfcl.dot(a, a)
    with refused(ValueError, "axis -3 is out of bounds for an array of dimension 2"):
        halfcl.sum(a, -3)
    with refused(ValueError, "repeats an axis"):
        halfcl.sum(a, (1, -1))
    with refused(TypeError, "out has dtype float16, but dtype is float32"):
        halfcl.add(x, x, x, dtype=np.float32)
    with refused(ValueError, "activation is 'swoosh', but must be one of: .*gelu"):
        halfcl.matmul(a, x, activation="swoosh")
    with refused(ValueError, "no queue among x"):
        halfcl.exp(x.with_queue(None))
    with refused(TypeError, "x and y are both numbers"):
        halfcl.add(1, 2)
    with refused(ValueError, "x has 9 axes, but the limit is 8"):
        halfcl.exp(x.reshape((1,) * 8 + (3,)))


@pytest.mark.parametrize("dtype", [object, "U3", "V0", bool, np.complex64, np.int16])
def test_a_result_of_a_strange_dtype_is_refused(queue, integers, dtype):
    x = put(queue, integers(3))
    for routine in [halfcl.sum, halfcl.argmax, halfcl.amax, halfcl.nrm2, halfcl.cast, halfcl.softmax]:
        with refused(TypeError, "dtype"):
            routine(x, dtype=dtype)


def test_a_read_only_buffer_is_not_written(queue):
    flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
    x = Array(queue, 3, np.float16, data=cl.Buffer(queue.context, flags, hostbuf=np.ones(3, np.float16)))
    with refused(ValueError, "out is CL_MEM_READ_ONLY"):
        halfcl.neg(x, out=x)
    assert_holds(halfcl.neg(x), [-1, -1, -1])


@pytest.mark.parametrize("shape", [(2**41,), (2**63,), (2**32, 2**32), (np.int64(2**62), np.int64(4))], ids=str)
def test_sizes_that_overflow(queue, shape):
    huge = restrided(put(queue, np.float16(1)), shape, (0,) * len(shape))
    for routine in [halfcl.sum, halfcl.argmax, halfcl.nrm2, halfcl.exp, halfcl.to_host, lambda x: halfcl.scal(2, x)]:
        with pytest.raises(halfcl.Error, match="2\\^40|largest buffer"):
            routine(huge)


def test_an_index_has_to_fit(queue):
    huge = restrided(put(queue, np.float16(1)), (2**31 + 1,), (0,))
    with refused(TypeError, "out has dtype int32, which cannot hold an index up to 2147483648"):
        halfcl.amax(huge, dtype=np.int32)


def test_an_error_has_the_status_and_crosses_processes(queue, integers):
    with pytest.raises(halfcl.Error) as caught:
        halfcl.axpy(1, put(queue, integers(2)), put(queue, integers(3)))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), copy.status) == (type(caught.value), str(caught.value), -3018)


def test_every_function_is_annotated():
    functions = [each for name in halfcl.__all__ if inspect.isfunction(each := getattr(halfcl, name))]
    assert len(functions) > 80
    for function in functions:
        assert function.__annotations__.keys() == {*inspect.signature(function).parameters, "return"}
