"""Rewrites the marked tables of docs/performance.md, and docs/speed.svg, from saved results.

python3 bench/report.py target/bench
"""

import re
import statistics
import sys
from pathlib import Path

import chart
from results import RUNTIMES, Results, Row, Run

DOCS = Path(__file__).resolve().parent.parent / "docs"
NOT_MEASURED = "Not measured."
LONG = "n=33553429 at 3"
# The rows of each table, as patterns for "routine shape".
FAMILIES = {
    "vectors": [
        f"(axpy|amax|dot|sum|nrm2|scal|copy|swap|cast to .*|write_floats|read_floats) {LONG}",
        "(axpy|amax) n=1048583 at 3",
        "(axpy|dot) n=4194309 inc=[27]",
    ],
    "element-wise": [f"(neg|floor|exp|add|div|pow|atan2|random_uniform) {LONG}"],
    "level 2": [
        r"(gemv|ger|omatcopy) 6007x5999( A\^T)?",
        "gemv 900000x5|ger 9000001x1",
        "(symv|spmv|trmv|trsv|tpsv|syr|syr2) n=6001",
        "(gbmv|sbmv|tbsv) (n=1000000 k=8|n=20000 k=600)",
        "(im2col|col2im) 128x56x56 stride 1",
    ],
    "products": [
        "gemm (512x512x512|1001x2047x777 at 3|2048x2048x2048)",
        "(symm|syrk|trmm|trsm) 1536x1536",
        "convgemm 1 of 128x56x56 .*",
        r"gemm ((4|5|12|64)x7168x5120( B\^T)?|3000001x3x3)",
        r"gemm_strided_batched (1000 of .*|50000 of .*|500000 of .*|12 of [18]x.*)",
    ],
    "tensors": ["tensor (?!max last).* 4096x4096", "tensor (sum last|softmax|layer norm) 262144x64"],
    "layers": ["tensor matmul .*", "tensor conv2d .*(56x56|224x224).*", "tensor depthwise .* 3x3 .*"]
    + ["tensor max pool .* 3x3 stride 2", "tensor mean pool .* 2x2 stride 2"],
}
SMALL = ["(axpy|amax|dot) n=1000", "gemv 200x200", "gemm 64x64x64", "gemm_strided_batched 50 of 8x8x8"]
WORST, FURTHEST_BEHIND = 10, 5
# The rows that the page takes from the tables of conversion.rs and python.py.
HOST = r"\| (100|4099|67108867) \|"
PYTHON = r"`(axpy|dot|add|softmax|matmul)\(.* \| 256 \| 1 \||\| 2\^22 \|"


def table(headings: list[str], rows: list[list[str]], words: int = 2) -> str:
    """The first `words` columns are text, and the rest numbers."""
    rule = "|" + "---|" * words + "--:|" * (len(headings) - words)
    heading, *lines = (f"| {' | '.join(cells)} |" for cells in [headings, *rows])
    return "\n".join([heading, rule, *lines])


def times(ratio: float | None) -> str:
    return f"{ratio:.1f}x" if ratio else ""


def short_name(run: Run) -> str:
    return "Intel" if run.runtime.startswith("Intel") else run.runtime


def across(runs: list[Run], patterns: list[str]) -> list[tuple[Row, ...]]:
    """Each chosen row, as every runtime has it."""
    return [rows for pattern in patterns for rows in zip(*(run.matching(pattern) for run in runs), strict=True)]


def family(runs: list[Run], patterns: list[str]) -> str:
    first, *others = map(short_name, runs)
    headings = ["Routine", "Shape", "Data in", f"Rate on {first}", f"Of the limit: {first}", *others]
    lines = [
        [rows[0].routine, rows[0].shape, rows[0].data_in, rows[0].rate, *(f"{row.share}%" for row in rows)]
        for rows in across(runs, patterns)
    ]
    return table(headings, lines, words=3)


def small_calls(runs: list[Run]) -> str:
    lines = [["an empty launch", "", *(run.fact(r"Empty launch (\S+) us") for run in runs)]]
    for rows in across(runs, SMALL):
        lines.append([rows[0].routine, rows[0].shape, *(f"{row.microseconds:.1f} ({row.share}%)" for row in rows)])
    return table(["Routine", "Shape", *map(short_name, runs)], lines)


def peers(run: Run) -> str:
    rows = [row for pattern in chart.BARS.values() for row in run.matching(pattern)]
    lines = [[row.routine, row.shape, times(row.clblast), times(row.plain), row.other] for row in rows]
    stand_in = [row.stand_in for row in run.rows if row.stand_in]
    if not stand_in:
        return NOT_MEASURED
    return (
        table(["Routine", "Shape", "CLBlast", "Plain kernel", "Other"], lines)
        + f"\n\nOn {run.runtime}. Through the stand-in, the median of {len(stand_in)} cases takes "
        + f"{statistics.median(stand_in):.2f} times as long as through C."
    )


def weak_spots(sweep: Run) -> str:
    rows = sweep.rows
    behind = [row for row in rows if row.slower_than]
    behind.sort(key=lambda row: min(ratio for ratio in (row.clblast, row.plain) if ratio))
    worst = rows[:WORST] + [row for row in behind[:FURTHEST_BEHIND] if row not in rows[:WORST]]
    beaten_by = {peer: sum(peer in row.slower_than for row in rows) for peer in ("CLBlast", "plain")}
    lines = [
        [row.routine, row.shape, row.data_in, f"{row.share}%", times(row.clblast), times(row.plain)] for row in worst
    ]
    seed, median = sweep.fact(r"Seed (\d+)"), statistics.median(row.share for row in rows)
    return (
        f"The median of the {len(rows)} cases of `bench sweep {seed}`, on {sweep.runtime},\n"
        f"is {median:.0f}% of the limit. CLBlast is over 5% faster in {beaten_by['CLBlast']} of them, "
        f"and a plain kernel in {beaten_by['plain']}.\n"
        f"Below are the {WORST} furthest from the limit, and up to {FURTHEST_BEHIND} furthest behind a peer.\n\n"
        + table(["Routine", "Shape", "Data in", "Of the limit", "Beside CLBlast", "Beside a plain kernel"], lines, 3)
    )


def machine(results: Results) -> str:
    lines = [[run.runtime, run.fact(r"peak (\d+ GFLOP/s)")] for run in results.runs]
    return f"{results.text('processor')}.\n\n" + table(["Runtime", "Multiply-add peak"], lines, words=1)


def start_up(results: Results) -> str:
    named = [(Run(results.text(name)), results.text(f"start-{name}")) for name in RUNTIMES if results.text(name)]
    lines = [[run.runtime, *milliseconds.split()] for run, milliseconds in named if milliseconds]
    if clblast := results.text("start-clblast"):
        lines.append(["CLBlast's first axpy, on Intel's", "", clblast])
    return table(["Runtime", "With empty caches", "In a second process"], lines, words=1) if lines else NOT_MEASURED


def excerpt(text: str, pattern: str) -> str:
    """Leaves out the rows of numbers that do not contain `pattern`."""
    is_row = re.compile(r"\|.*\| [-0-9.]+x? \|").fullmatch
    lines = [line for line in text.splitlines() if not is_row(line) or re.search(pattern, line)]
    return "\n".join(lines) or NOT_MEASURED


def regions(results: Results) -> dict[str, str]:
    runs, sweep = results.runs, results.text("sweep")
    return {name: family(runs, patterns) for name, patterns in FAMILIES.items()} | {
        "machine": machine(results),
        "small calls": small_calls(runs),
        "peers": peers(runs[0]),
        "weak spots": weak_spots(Run(sweep)) if sweep else NOT_MEASURED,
        "start-up": start_up(results),
        "host": excerpt(results.text("host"), HOST),
        "python": excerpt(results.text("python"), PYTHON),
    }


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    results = Results(Path(sys.argv[1]))
    if not results.runs:
        sys.exit(f"{results.folder} has no results of a runtime. `make bench` writes them.")
    page = (DOCS / "performance.md").read_text()
    for name, content in regions(results).items():
        region = re.search(f"<!-- bench: {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        if not region:
            sys.exit(f"docs/performance.md has no region for {name}.")
        page = f"{page[: region.start(1)]}\n{content}\n\n{page[region.end(1) :]}"
    picture = chart.draw(results.runs[0], results.text("processor"))
    (DOCS / "performance.md").write_text(page)
    (DOCS / "speed.svg").write_text(picture)


if __name__ == "__main__":
    main()
