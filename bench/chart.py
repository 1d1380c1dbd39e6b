"""Draws the README's chart from the benchmark's table for a runtime on which CLBlast runs in half.

python3 bench/chart.py target/bench/intel.md > docs/speed.svg
"""

import math
import sys
from pathlib import Path

# The label of each bar, and its row in the table.
BARS = {
    "axpy, 2^26": ("axpy", "n=67107861 at 3"),
    "amax, 2^26": ("amax", "n=67107861 at 3"),
    "dot, 2^26": ("dot", "n=67107861 at 3"),
    "gemv, 4096²": ("gemv", "4096x4096"),
    "ger, 4096²": ("ger", "4096x4096"),
    "transpose, 4096²": ("omatcopy", "4096x4096 A^T"),
    "gemm, 1024³": ("gemm", "1024x1024x1024"),
    "1000 gemms of 32³": ("gemm_strided_batched", "1000 of 32x32x32"),
    "convgemm, 3×3": ("convgemm", "4 of 128x56x56 stride 1, 256 kernels"),
}
LEFT, TOP, ROW, LONGEST, WIDTH = 150, 40, 26, 400, 720


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{words}</text>'


def main() -> None:
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in Path(sys.argv[1]).read_text().splitlines()]
    results = {(row[0], row[1]): (row[3], row[5]) for row in rows if len(row) > 5}
    bars = [(label, results[key][0], float(results[key][1].rstrip("x"))) for label, key in BARS.items()]
    scale, height = LONGEST / math.ceil(max(ratio for _, _, ratio in bars)), TOP + ROW * len(bars) + 10

    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif">')
    print('<rect width="100%" height="100%" fill="white"/><g font-size="13" fill="#222">')
    print(text(LEFT, 22, "Times as fast as CLBlast's half routine, on Intel's CPU runtime", 'font-weight="bold"'))
    for index, (label, rate, ratio) in enumerate(bars):
        y = TOP + ROW * index
        print(text(LEFT - 8, y + 14, label, 'text-anchor="end"'))
        print(f'<rect x="{LEFT}" y="{y}" width="{ratio * scale:.0f}" height="19" fill="#2f6fb0"/>')
        print(text(LEFT + ratio * scale + 6, y + 14, f"{ratio:.1f}× ({' '.join(rate.split())})"))
    print("</g></svg>")


if __name__ == "__main__":
    main()
