"""NVIDIA's matrix instructions for the PTX interpreter, by the layouts in model.cl. Arrays have a row for each item."""

import re
from functools import cache
from pathlib import Path

import numpy as np
from ptx_memory import WARP, Array

SHAPES = {"m16n8k8": ("UNIT_SM75", 8), "m16n8k16": ("UNIT_SM80", 16)}


@cache
def table(name: str, count: int, unit: str = "") -> Array:
    model = Path(__file__).with_name("model.cl").read_text()
    weights = re.findall(f"#define {name}_LAYOUT (.*)", model[model.index(unit) :])[0].split(",")
    places: Array = (np.arange(count)[:, None] >> np.arange(8) & 1) @ np.array([int(weight) for weight in weights])
    return places


def deal_blocks(lines: Array, is_transposed: bool) -> Array:
    halves = lines.view(np.uint16).reshape(-1, WARP * 8)[:, table("TRANSPOSED" if is_transposed else "PLAIN", WARP * 8)]
    return np.ascontiguousarray(halves).view(np.uint32).reshape(-1, 4)


def multiply_blocks(shape: str, a: Array, b: Array, sums: Array) -> Array:
    unit, k = SHAPES[shape]

    def block(name: str, words: Array, lines: int) -> Array:
        halves = words.view(np.float16).astype(float).reshape(-1, lines * k)
        return halves[:, table(name, lines * k, unit).reshape(lines, k)]

    product = np.einsum("wik,wjk->wij", block("A", a, 16), block("B", b, 8)).reshape(-1, 16 * 8)
    total: Array = sums + product[:, table("C", 16 * 8, unit)].reshape(sums.shape)
    return total.astype(np.float32)
