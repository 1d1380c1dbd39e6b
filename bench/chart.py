"""Draws the README's chart: the share of the limit that halfcl and CLBlast reach, on shapes that suit CLBlast."""

from html import escape

from results import Run

# The label of each pair of bars, and its row.
BARS = {
    "axpy, 2²⁵": "axpy n=33554432",
    "amax, 2²⁵": "amax n=33554432",
    "dot, 2²⁵": "dot n=33554432",
    "gemv, 4096²": r"gemv 4096x4096 A\^T",
    "ger, 4096²": "ger 4096x4096",
    "transpose, 4096²": r"omatcopy 4096x4096 A\^T",
    "gemm, 1024³": "gemm 1024x1024x1024",
    "1000 gemms of 32³": "gemm_strided_batched 1000 of 32x32x32",
    "convolution, 3×3": "convgemm 1 of 128x56x56 stride 1, 256 kernels",
}
OURS, THEIRS = "#2f6fb0", "#b4b4b4"
# In pixels. FULL is the length of 100%.
WIDTH, LEFT, TOP, ROW, FULL = 790, 160, 84, 36, 460


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words, quote=False)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" fill="{colour}"/>'


def draw(run: Run, processor: str) -> str:
    bottom = TOP + ROW * len(BARS)
    parts = [
        box(0, 0, WIDTH, bottom + 50, "white"),
        text(16, 26, "Share of the limit: the speed of memory, or the multiply-add peak", 'font-weight="bold"'),
        box(LEFT, 42, 12, 12, OURS),
        text(LEFT + 18, 53, "halfcl"),
        box(LEFT + 80, 42, 12, 12, THEIRS),
        text(LEFT + 98, 53, "CLBlast in half, tuned, on aligned operands"),
        box(LEFT + FULL, TOP - 8, 1, bottom - TOP + 4, "#dddddd"),
        text(LEFT + FULL, TOP - 12, "100%", 'text-anchor="middle"'),
    ]
    for index, (label, pattern) in enumerate(BARS.items()):
        (row,) = run.matching(pattern)
        y, length = TOP + ROW * index, FULL * row.share / 100
        parts.append(text(LEFT - 8, y + 18, label, 'text-anchor="end"'))
        parts += [box(LEFT, y, length, 16, OURS), text(LEFT + length + 6, y + 13, f"{row.share}%, {row.rate}")]
        if row.clblast:
            parts.append(box(LEFT, y + 17, length / row.clblast, 11, THEIRS))
            words = f"{row.share / row.clblast:.0f}%"
            parts.append(text(LEFT + length / row.clblast + 6, y + 27, words, 'font-size="11" fill="#666"'))
    parts.append(text(16, bottom + 16, f"{processor}, under {run.runtime}."))
    parts.append(text(16, bottom + 36, "This is a processor, and CLBlast was shaped for GPUs. No GPU has been timed."))
    frame = f'width="{WIDTH}" height="{bottom + 50}" font-family="sans-serif" font-size="13" fill="#222"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>", ""])
