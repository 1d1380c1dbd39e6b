"""Times NumPy's float16 operations, on one thread, to set beside the element-wise maths."""

import statistics
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

N = 1 << 22
BENCHMARK_N = 1 << 26


def main() -> None:
    np.seterr(all="ignore")
    random = np.random.default_rng(1)
    x, y, out = (random.standard_normal(N).astype(np.float16) for _ in range(3))
    works: dict[str, Callable[[], object]] = {}
    for name in ["sqrt", "exp", "log", "sin", "tanh"]:
        works[name] = partial(getattr(np, name), x, out=out)
    for name in ["add", "divide", "power", "arctan2"]:
        works[name] = partial(getattr(np, name), x, y, out=out)
    works["random"] = lambda: random.random(N, np.float32).astype(np.float16)

    print(f"| NumPy {np.__version__} | Time scaled to 2^26 elements, us |\n|---|--:|")
    for name, work in works.items():
        seconds = statistics.median(timeit.repeat(work, number=1, repeat=5))
        print(f"| {name} | {seconds * 1e6 * BENCHMARK_N / N:.0f} |")


if __name__ == "__main__":
    main()
