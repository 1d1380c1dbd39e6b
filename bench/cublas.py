"""Times cuBLAS's GEMM through PyTorch, on the shape of `bench targets`."""

import statistics
import sys
import time

import torch

SIDE = 4096
CALLS = 10


def gflops(dtype: torch.dtype) -> float:
    a, b, c = (torch.randn(SIDE, SIDE, dtype=dtype, device="cuda") for _ in range(3))
    seconds = []
    for _ in range(9):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(CALLS):
            torch.mm(a, b, out=c)
        torch.cuda.synchronize()
        seconds.append((time.perf_counter() - start) / CALLS)
    return 2e-9 * SIDE**3 / statistics.median(seconds)


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("PyTorch sees no GPU.")
    torch.backends.cuda.matmul.allow_tf32 = False
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
    print(f"float GEMM without tensor cores: {gflops(torch.float32):.0f} GFLOP/s")
    print(f"half GEMM with them: {gflops(torch.float16):.0f} GFLOP/s")


if __name__ == "__main__":
    main()
