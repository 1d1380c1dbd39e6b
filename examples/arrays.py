"""halfcl from Python: axpy and amax, then a two-layer network for exclusive or. Run `pip install .` first."""

from collections.abc import Sequence

import pyopencl as cl
from pyopencl.array import Array

import halfcl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)


def halves(values: Sequence[object]) -> Array:
    return halfcl.to_device(queue, halfcl.to_half(values))


x, y = halves([1, 0.3, -7, 5]), halves([1, 1, 1, 1])
halfcl.axpy(2, x, y)
print(f"2 x + 1 = {y.get().tolist()}, largest magnitude at {halfcl.amax(y).get()}")

inputs = [[0, 0], [0, 1], [1, 0], [1, 1]]
hidden = halfcl.matmul(halves(inputs), halves([[1, 1], [1, 1]]), bias=halves([0, -1]), activation=halfcl.relu)
scores = halfcl.matmul(hidden, halves([[0, 1], [0, -2]]), bias=halves([0.5, 0]))
classes = halfcl.argmax(scores, axis=-1).get()
print(", ".join(f"{a}{b} -> {answer}" for (a, b), answer in zip(inputs, classes, strict=True)))
