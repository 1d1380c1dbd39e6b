"""An interpreter for the PTX that NVIDIA's compiler makes of the matrix units' kernels.

It sees what the portable model cannot: the inline assembly itself, a missing barrier or wait, and bank conflicts. All
items of a group run in step, as elements of NumPy arrays. An instruction that it does not know is an error.
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from ptx_memory import Array, Fault, GlobalMemory, SharedMemory
from ptx_units import deal_blocks, multiply_blocks

UNSET = 0xDEADBEEF
# Functions of operands that all have the instruction's type.
PLAIN: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "xor", "abs")},
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
    "min": np.minimum,
    "max": np.maximum,
    "rem": np.fmod,
    "div": lambda a, b: (a - np.fmod(a, b)) // b,
    "mad": lambda a, b, c: a * b + c,
    "fma": lambda a, b, c: (a.astype(float) * b + c).astype(np.float32),
    "bfi": lambda new, old, at, bits: old & ~((1 << bits) - 1 << at) | (new & (1 << bits) - 1) << at,
}
TOGETHER = ("bar", "mma", "ldmatrix")


@dataclass(frozen=True)
class Instruction:
    guard: str
    name: str
    modifiers: list[str]
    operands: list[str]


class Program:
    def __init__(self, text: str, items: int) -> None:
        shared = re.search(r"\.shared.* (\S+)\[(\d+)\]", text)
        assert shared
        self.items, self.shared_name, self.shared_bytes = items, shared[1], int(shared[2])
        self.code: list[Instruction] = []
        self.labels: dict[str, int] = {}
        body = re.sub(r"//.*", "", text[text.index("{", text.index(".entry")) :])
        for statement in body.split(";"):
            # Braces that open or close a scope, and labels, come before the statement proper.
            while start := re.match(r"\s*(?:[{}]|([$\w]+):)", statement):
                self.labels[start[1]] = len(self.code)
                statement = statement[start.end() :]
            if parts := re.match(r"\s*(?:@(\S+)\s+)?([a-z]\S*)(.*)", statement, re.DOTALL):
                name, *modifiers = parts[2].split(".")
                operands = [each.strip() for each in re.findall(r"\{[^}]*\}|[^,\s][^,]*", parts[3])]
                self.code.append(Instruction(parts[1], name, modifiers, operands))


def type_of(name: str) -> np.dtype[Any]:
    return np.dtype(bool if name == "pred" else f"{name[0].replace('b', 'u').replace('s', 'i')}{int(name[1:]) // 8}")


def elements(operand: str) -> list[str]:
    return [each.strip() for each in operand.strip("{}").split(",")]


class Group:
    """One work-group. A register holds 64 bits for each item."""

    def __init__(self, program: Program, number: int, memory: GlobalMemory) -> None:
        self.program, self.memory = program, memory
        self.shared = SharedMemory(program.shared_bytes)
        known = {"%ctaid.x": number, "%envreg0": 0, program.shared_name: SharedMemory.START} | memory.symbols
        self.registers: dict[str, Array] = {name: self.for_all(value) for name, value in known.items()}
        self.registers["%tid.x"] = np.arange(program.items, dtype=np.uint64)
        self.active: Array = np.ones(program.items, bool)

    def for_all(self, value: int) -> Array:
        return np.full(self.program.items, value % 2**64, np.uint64)

    def get(self, operand: str, kind: str) -> Array:
        if operand not in self.registers:
            literal = re.sub("^0[fF]", "0x", operand).rstrip("U")
            self.registers[operand] = self.for_all(int(literal, 0) if re.match(r"-?\d", literal) else UNSET)
        bits, wanted = self.registers[operand], type_of(kind)
        value: Array = bits != 0 if kind == "pred" else bits.astype(f"u{wanted.itemsize}").view(wanted)
        return value

    def put(self, operand: str, value: Array) -> None:
        bits = np.ascontiguousarray(value).view(f"u{value.itemsize}") if value.dtype.kind == "f" else value
        self.registers[operand] = np.where(self.active, bits.astype(np.uint64), self.get(operand, "u64"))

    def get_vector(self, operand: str, kind: str) -> Array:
        return np.stack([self.get(each, kind) for each in elements(operand)], 1)

    def put_vector(self, operand: str, values: Array) -> None:
        for each, value in zip(elements(operand), values.T, strict=True):
            self.put(each, value)

    def addresses(self, operand: str, space: str) -> Array:
        """Those of the active items."""
        base, _, offset = operand.strip("[]").partition("+")
        return (self.get(base, "s32" if space == "shared" else "s64").astype(np.int64) + int(offset or 0))[self.active]

    def run(self) -> None:
        """The items that are furthest behind go first, so those that part at a branch meet again."""
        code, at = self.program.code, np.zeros(self.program.items, int)
        while (here := at.min()) < len(code):
            instruction = code[here]
            self.active = at == here
            at[self.active] += 1
            if instruction.guard:
                self.active &= self.get(instruction.guard.lstrip("!"), "pred") != instruction.guard.startswith("!")
            if instruction.name in TOGETHER and not self.active.all():
                raise Fault(f"only some items reach {instruction}")
            if instruction.name in ("bra", "ret"):
                at[self.active] = self.program.labels[instruction.operands[0]] if instruction.operands else len(code)
            elif self.active.any():
                self.execute(instruction.name, instruction.modifiers, instruction.operands)

    def execute(self, name: str, modifiers: list[str], operands: list[str]) -> None:
        items, kind = np.flatnonzero(self.active), modifiers[-1]
        match name, modifiers:
            case "bar", ["sync"]:
                self.shared.barrier()
            case "ld", [space, *_]:
                loaded = np.zeros((self.program.items, len(elements(operands[0]))), type_of(kind))
                where, size = self.addresses(operands[1], space), loaded[0].nbytes
                data = self.shared.read(items, where, size) if space == "shared" else self.memory.read(where, size)
                loaded[items] = data.view(loaded.dtype)
                self.put_vector(operands[0], loaded)
            case "st", ["shared", *_]:
                data = self.get_vector(operands[1], kind)[items].view(np.uint8)
                self.shared.write(items, self.addresses(operands[0], "shared"), data)
            case "st", ["global", *_]:
                data = self.get_vector(operands[1], kind)[items].view(np.uint8)
                self.memory.write(self.addresses(operands[0], "global"), data)
            case "cp", ["async", "cg", "shared", "global"]:
                data, is_read = (
                    np.zeros((len(items), int(operands[2])), np.uint8),
                    ~self.get(operands[3], "pred")[items],
                )
                data[is_read] = self.memory.read(self.addresses(operands[1], "global")[is_read], int(operands[2]))
                self.shared.start_copy(items, self.addresses(operands[0], "shared"), data)
            case "cp", ["async", "commit_group"]:
                self.shared.end_batch()
            case "cp", ["async", "wait_group"]:
                self.shared.await_batches(int(operands[0]))
            case "ldmatrix", ["sync", "aligned", "m8n8", "x4", *form, "shared", "b16"]:
                lines = self.shared.read(items, self.addresses(operands[1], "shared"), 16)
                self.put_vector(operands[0], deal_blocks(lines, form == ["trans"]))
            case "mma", ["sync", "aligned", shape, "row", "col", "f32", "f16", "f16", "f32"]:
                a, b = (self.get_vector(each, "u32") for each in operands[1:3])
                self.put_vector(operands[0], multiply_blocks(shape, a, b, self.get_vector(operands[3], "f32")))
            case "mov", _:
                # Either side may be the parts of the other.
                bits, counts = int(kind[1:]) if kind != "pred" else 8, [len(elements(each)) for each in operands]
                whole = self.get_vector(operands[1], f"u{bits // counts[1]}")
                self.put_vector(operands[0], whole.view(type_of(f"u{bits // counts[0]}")))
            case _:
                self.put(operands[0], self.compute(name, modifiers, operands[1:]))

    def compute(self, name: str, modifiers: list[str], operands: list[str]) -> Array:
        *others, kind = modifiers
        x = [self.get(each, kind) for each in operands]
        result: Array
        match name, others:
            case "cvt", [to] | ["rn", to] if to[0] == "f" or kind[0] != "f":
                result = x[0].astype(type_of(to))
            case "selp", []:
                result = np.where(self.get(operands[2], "pred"), x[0], x[1])
            case "setp", [relation]:
                result = getattr(operator, relation.replace("neu", "ne"))(*x)
            case "shl" | "shr", []:
                count = self.get(operands[1], "u32").astype(x[0].dtype)
                result = x[0] << count if name == "shl" else x[0] >> count
            case "bfe", [] if kind[0] == "u":
                result = x[0] >> x[1] & (1 << x[2]) - 1
            case "mul" | "mad", ["wide"]:
                wide = f"{kind[0]}{2 * int(kind[1:])}"
                result = x[0].astype(type_of(wide)) * x[1] + (self.get(operands[2], wide) if name == "mad" else 0)
            case _, [] | ["lo"] | ["rn"] if name in PLAIN:
                result = PLAIN[name](*x)
            case _:
                raise Fault(f"unknown instruction {name} {modifiers}")
        return result
