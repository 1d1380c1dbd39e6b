"""Reads the Markdown tables that bench/run has saved."""

import re
from dataclasses import dataclass
from pathlib import Path

# In the order of the columns. The first that was run gives the rates and the peers.
RUNTIMES = ["intel", "default", "pocl7"]
PLATFORMS = {"Portable Computing Language": "PoCL", "Intel(R) OpenCL": "Intel's CPU runtime"}


@dataclass(frozen=True)
class Row:
    routine: str
    shape: str
    data_in: str
    microseconds: float
    rate: str
    share: int
    # Each peer's time over halfcl's, if it was run.
    clblast: float | None
    plain: float | None
    stand_in: float | None
    other: str
    slower_than: str

    @property
    def title(self) -> str:
        return f"{self.routine} {self.shape}"


@dataclass(frozen=True)
class Run:
    """What one run of the benchmark printed."""

    text: str

    def fact(self, pattern: str) -> str:
        found = re.search(pattern, self.text)
        if not found:
            raise ValueError(f"the results lack {pattern}:\n{self.text[:300]}")
        return found[1]

    @property
    def runtime(self) -> str:
        platform = self.fact(r"; ([^;]*); driver")
        version = self.fact(r"; driver (\d+(\.\d+)?)")
        return f"{PLATFORMS.get(platform, platform)} {version}"

    @property
    def rows(self) -> list[Row]:
        lines = [line for line in self.text.splitlines() if line.startswith("| ") and "%" in line]
        return [parse_row([" ".join(cell.split()) for cell in line.split("|")[1:-1]]) for line in lines]

    def matching(self, pattern: str) -> list[Row]:
        rows = [row for row in self.rows if re.fullmatch(pattern, row.title)]
        if not rows:
            raise ValueError(f"no row on {self.runtime} matches {pattern}")
        return rows


def parse_row(cells: list[str]) -> Row:
    routine, shape, data_in, microseconds, rate, share, *ratios, other, slower_than = cells
    clblast, plain, stand_in = (float(ratio.removesuffix("x")) if ratio else None for ratio in ratios)
    percent = int(share.removesuffix("%"))
    return Row(
        routine, shape, data_in, float(microseconds), rate, percent, clblast, plain, stand_in, other, slower_than
    )


@dataclass(frozen=True)
class Results:
    folder: Path

    def text(self, name: str) -> str:
        """Empty if that step was not run."""
        path = self.folder / f"{name}.md"
        return path.read_text().strip() if path.exists() else ""

    @property
    def runs(self) -> list[Run]:
        return [Run(text) for text in map(self.text, RUNTIMES) if text]
