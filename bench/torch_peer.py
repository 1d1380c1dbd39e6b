"""Times PyTorch's float16 softmax and normalisations on the shapes of the benchmark's tensor cases."""

import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial

# By name, so that the project's checks need no PyTorch.
torch = importlib.import_module("torch")


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    print(f"PyTorch {torch.__version__} on {torch.get_num_threads()} threads\n")
    print("| Routine | Shape | Time, us |\n|---|---|--:|")
    values = torch.randn(1 << 25).half()
    for n in (64, 768, 4096, 65536):
        m = len(values) // n
        x, row = values[: m * n].view(m, n), values[:n]
        cases = {
            "softmax": partial(torch.softmax, x, 1, out=torch.zeros_like(x)),
            "layer norm": partial(torch.layer_norm, x, (n,), row, row),
            "rms norm": partial(torch.rms_norm, x, (n,), row),
        }
        for name, work in cases.items():
            print(f"| {name} | {m} x {n} | {median_seconds(work) * 1e6:.0f} |")


if __name__ == "__main__":
    main()
