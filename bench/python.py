"""Times the installed Python package beside the same calls from C, and conversion also beside NumPy's `astype`.

python bench/python.py [calls|conversion]
"""

import ctypes
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from ctypes import c_double, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

import halfcl

HERE = Path(__file__).resolve().parent
LIBRARY = next(Path(halfcl.__file__).parent.glob("libhalfcl.*"))

Work = Callable[[], object]

# These make a buffer for their result, and so does C.
ALLOCATING = ["dot(x, y)", "sum(x)", "amax(x)", "add(x, row)"]


def compile_peer() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        peer = Path(folder) / "peer.so"
        files = [HERE / "python_peer.c", LIBRARY, "-lOpenCL", "-o", peer]
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-I", HERE.parent / "include", *map(str, files)], check=True)
        library = ctypes.CDLL(str(peer))
    library.seconds.restype = c_double
    return library


def seconds(work: Work, turns: int = 1, calls: int = 1, finish: Work = lambda: None) -> float:
    """The time of one call. Each turn makes `calls` of them, and then waits."""
    each_call = range(calls)
    start = time.perf_counter()
    for _ in range(turns):
        for _ in each_call:
            work()
        finish()
    return (time.perf_counter() - start) / (turns * calls)


def medians(rounds: int, *timers: Callable[[], float]) -> list[float]:
    """The timers take turns, after a round that does not count."""
    times = [[timer() for timer in timers] for _ in range(1 + rounds)]
    return [statistics.median(each) for each in zip(*times[1:], strict=True)]


def cases(x: Any, y: Any, z: Any) -> dict[str, Work]:
    """Each is named as it is called. Its first word, after "c_", names its function in python_peer.c."""
    side = x.shape[0]
    u, v, w = x.ravel(), y.ravel(), z.ravel()
    row, sums, number, index = y[0], z[0], w[0], w.view(np.int64)[0]
    image, weights = x.reshape(1, 16, side // 4, side // 4), v[:256].reshape(16, 16, 1, 1)
    planes = z.reshape(image.shape)
    return {
        "axpy(0.5, x, y)": lambda: halfcl.axpy(0.5, u, w),
        "scal(-1.0, x)": lambda: halfcl.scal(-1.0, w),
        "copy(x, y)": lambda: halfcl.copy(u, w),
        "rot(x, y, c, s)": lambda: halfcl.rot(v, w, 0.0, 1.0),
        "had(1.0, x, y, 0.5, z)": lambda: halfcl.had(1.0, u, v, 0.5, w),
        "dot(x, y, out=)": lambda: halfcl.dot(u, v, out=number),
        "dot(x, y)": lambda: halfcl.dot(u, v),
        "sum(x)": lambda: halfcl.sum(u),
        "amax(x, out=)": lambda: halfcl.amax(u, out=index),
        "amax(x)": lambda: halfcl.amax(u),
        "exp(x, out=)": lambda: halfcl.exp(x, out=z),
        "add(x, row, out=)": lambda: halfcl.add(x, row, out=z),
        "add(x, row)": lambda: halfcl.add(x, row),
        "mul(x, 0.5, out=)": lambda: halfcl.mul(x, 0.5, out=z),
        "mean(x, axis=0, out=)": lambda: halfcl.mean(x, axis=0, out=sums),
        "softmax(x, out=)": lambda: halfcl.softmax(x, out=z),
        "layer_norm(x, gain, bias, out=)": lambda: halfcl.layer_norm(x, row, row, out=z),
        "matmul(a, b, bias=, activation=, out=)": lambda: halfcl.matmul(x, y, bias=row, activation="relu", out=z),
        "conv2d(x, weights, out=)": lambda: halfcl.conv2d(image, weights, out=planes),
    }


def time_calls() -> None:
    context = cl.create_some_context(interactive=False)
    queue, peer = cl.CommandQueue(context), compile_peer()
    print(f"{halfcl.describe(queue)}; Python {sys.version.split()[0]}; PyOpenCL {cl.VERSION_TEXT}\n")
    print("| Call | Elements | Calls for each wait | C, us | Python, us | More, us |\n|---|--:|--:|--:|--:|--:|")
    for side, turns, calls, rounds in [(16, 1, 200, 41), (16, 20, 1, 101), (512, 10, 1, 41)]:
        values = np.random.default_rng(1).uniform(-1, 1, (3, side, side))
        arrays: list[Any] = [halfcl.to_device(queue, halfcl.to_half(each)) for each in values]
        addresses = [c_void_p(each.int_ptr) for each in (queue, *(array.base_data for array in arrays))]
        assert peer.prepare(*addresses, c_size_t(side)) == 0
        for name, work in cases(*arrays).items():
            c_function = "c_" + name.partition("(")[0] + ("_new" if name in ALLOCATING else "")
            from_c = partial(peer.seconds, peer[c_function], turns, calls)
            c, python = (
                1e6 * each for each in medians(rounds, from_c, partial(seconds, work, turns, calls, queue.finish))
            )
            print(f"| `{name}` | {side * side} | {calls} | {c:.1f} | {python:.1f} | {python - c:.1f} |", flush=True)
    print()


def time_conversion() -> None:
    """The C routine is called through ctypes, whose cost matters only at the smallest size."""
    library = ctypes.CDLL(str(LIBRARY))
    print(f"Conversion on one thread, in 10^9 elements a second; NumPy {np.__version__}\n")
    print("| From | To | Elements | C | `out=` | Of C | C, new array | New array | Of C | `astype` |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    conversions: list[tuple[Callable[..., int], Callable[..., object], str, str]] = [
        (library.halfcl_from_floats, halfcl.to_half, "float32", "float16"),
        (library.halfcl_from_doubles, halfcl.to_half, "float64", "float16"),
        (library.halfcl_to_floats, partial(halfcl.from_half, dtype="float32"), "float16", "float32"),
        (library.halfcl_to_doubles, partial(halfcl.from_half, dtype="float64"), "float16", "float64"),
    ]
    for routine, convert, source, target in conversions:
        for power, rounds in [(14, 501), (22, 21), (25, 7)]:
            values = np.resize(np.random.default_rng(1).standard_normal(4096).astype(source), 1 << power)
            out = np.empty(values.size, target)
            works: list[Work] = [
                partial(routine, *c_arguments(values, out)),
                partial(convert, values, out=out),
                partial(into_new_array, routine, values, target),
                partial(convert, values),
                partial(values.astype, target),
            ]
            rates = [values.size * 1e-9 / each for each in medians(rounds, *(partial(second_run, w) for w in works))]
            pairs = [f"{c:.2f} | {python:.2f} | {python / c:.0%}" for c, python in (rates[0:2], rates[2:4])]
            print(f"| {source} | {target} | 2^{power} | {' | '.join(pairs)} | {rates[4]:.2f} |", flush=True)


def second_run(work: Work) -> float:
    """So that each finds the cache as it leaves it, and not as its neighbour did."""
    work()
    return seconds(work)


def c_arguments(values: NDArray[Any], out: NDArray[Any]) -> tuple[object, ...]:
    """The last is the rounding, which a routine that widens does not look at."""
    return c_size_t(values.size), c_void_p(values.ctypes.data), c_void_p(out.ctypes.data), 0


def into_new_array(routine: Callable[..., int], values: NDArray[Any], dtype: str) -> None:
    out = np.empty(values.size, dtype)
    assert routine(*c_arguments(values, out)) == 0


if __name__ == "__main__":
    parts = {"calls": time_calls, "conversion": time_conversion}
    for part in sys.argv[1:] or parts:
        parts[part]()
