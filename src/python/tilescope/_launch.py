"""A launch file, from arrays in this process's memory."""

import json
import math
import re
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._arrays import Array, find_array, read_memory
from ._cli import Error, Json

MOST_ELEMENTS = 1 << 29
# A view keeps its place within this many bytes, since compilers and instructions depend on it.
ALIGNMENT = 16
# What a CTA may have, where it is less than the CPU's machine gives.
SHARED_KIB = {75: 64, 80: 163, 86: 99, 87: 163, 89: 99, 120: 99, 121: 99}
# In the order of the numbers that PTX's tensormap.replace gives them.
MAP_TYPES = (
    *("u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f32_ftz", "f64", "bf16"),
    *("tf32", "tf32_ftz", "u4", "u4_padded", "u6_padded"),
)


def target_of(arch: str) -> tuple[int, str]:
    """The compute capability, and ptxas's name. From sm90 on, smN has all of its instructions."""
    found = re.fullmatch(r"sm_?(\d{2,3})([af]?)", str(arch))
    if not found:
        raise Error(f"arch is a name such as sm80, sm90 or sm100, not {arch!r}")
    return int(found[1]), f"sm_{found[1]}{found[2] or 'a' * (int(found[1]) >= 90)}"


@dataclass
class _Block:
    """One tensor of the launch: the memory of an array, and of all that overlap it."""

    name: str
    array: Array
    low: int
    high: int

    @property
    def start(self) -> int:
        return self.low - self.low % ALIGNMENT

    def shape(self) -> list[int]:
        """The array's axes in the order of memory, each widened to its stride."""
        array = self.array
        count = -(-(self.high - self.start) * 8 // array.bits)
        axes = zip(array.shape, array.strides, strict=True)
        strides = sorted({abs(s) for size, s in axes if size > 1 and s} | {1}, reverse=True)
        pairs = list(zip(strides, strides[1:], strict=False))
        if any(outer % inner for outer, inner in pairs):
            return [count]
        shape = [-(-count // strides[0]), *(outer // inner for outer, inner in pairs)]
        return list(array.shape) if shape == [size for size in array.shape if size > 1] else shape

    def contents(self) -> bytes:
        """The gaps of a view have what its base has there, and zeros past that."""
        end = self.start + (math.prod(self.shape()) * self.array.bits + 7) // 8
        first, last = self.array.base_reach()
        low, high = min(self.low, max(first, self.start)), max(self.high, min(last, end))
        return (bytes(low - self.start) + read_memory(low, high)).ljust(end - self.start, b"\0")


class Memory:
    """The arrays that a kernel can reach, by name."""

    def __init__(self, arguments: Mapping[str, object], others: Mapping[str, object]) -> None:
        self.arrays: dict[str, Array] = {}
        self.blocks: list[_Block] = []
        for name, value in (*arguments.items(), *others.items()):
            try:
                array = find_array(value)
            except Error as error:
                raise Error(f"{name}: {error}") from None
            if not array:
                raise Error(f"{name} is a {type(value).__name__}, not an array or a tensor")
            if not array.is_on_cpu:
                raise Error(f"{name} is not in the CPU's memory: pass {name}.cpu()")
            if getattr(array.value.dtype, "byteorder", "=") == ">":
                raise Error(f"{name} is big-endian, which a GPU is not")
            first = self.arrays.setdefault(name, array)
            if (first.address, first.shape, first.strides) != (
                array.address,
                array.shape,
                array.strides,
            ):
                raise Error(f"another array has the name {name}: change it in memory={{...}}")
        self.empty = {name for name, array in self.arrays.items() if 0 in array.shape}
        for name, array in sorted(self.arrays.items(), key=lambda item: item[1].reach()[0]):
            low, high = array.reach()
            if name in self.empty:
                continue
            if self.blocks and low < self.blocks[-1].high:
                self.blocks[-1].high = max(self.blocks[-1].high, high)
            else:
                self.blocks.append(_Block(name, array, low, high))
        if sum(math.prod(block.shape()) for block in self.blocks) > MOST_ELEMENTS:
            raise Error("a launch can have 2^29 elements in all, gaps between rows included")

    def block_at(self, address: int) -> _Block | None:
        return next((b for b in self.blocks if b.low <= address < b.high), None)

    def pointer(self, address: int, name: str) -> Json:
        block = self.block_at(address)
        if not block:
            raise Error(f"{name} points to none of the arrays: name its array in memory={{...}}")
        offset, rest = divmod((address - block.start) * 8, block.array.bits)
        if rest:
            raise Error(f"{name} starts inside an element of {block.name}")
        return {"tensor": block.name, "offset": offset}

    def element(self, name: str, coordinate: Sequence[int]) -> str:
        """An element of an array, as the launch's tensor has it: NAME:I,J."""
        array = self.arrays.get(name)
        if not array:
            raise Error(f"there is no array {name}, only {', '.join(self.arrays)}")
        axes = list(zip(coordinate, array.shape, array.strides, strict=False))
        if len(coordinate) != len(array.shape) or not all(0 <= i < size for i, size, _ in axes):
            raise Error(f"{name} has no element {tuple(coordinate)}: its shape is {array.shape}")
        pointer, block = self.pointer(array.address, name), self.block_at(array.address)
        assert block
        offset = pointer["offset"] + sum(i * s for i, _, s in axes) * array.bits // block.array.bits
        shape = block.shape()
        parts = [offset // math.prod(shape[axis + 1 :]) % size for axis, size in enumerate(shape)]
        return f"{block.name}:{','.join(map(str, parts))}"

    def find_pointers(self, data: bytes, name: str) -> Json:
        """A struct's `at`: its 64-bit words that are addresses in the arrays."""
        words = struct.iter_unpack("<Q", data[: len(data) // 8 * 8])
        return {
            str(8 * i): self.pointer(word, name)
            for i, (word,) in enumerate(words)
            if word and self.block_at(word)
        }

    def write(self, folder: Path, has_tables: bool) -> Json:
        """Writes each block's file, and gives the launch's `tensors`."""
        tensors: Json = {}
        for block in sorted(self.blocks, key=lambda block: list(self.arrays).index(block.name)):
            if not re.fullmatch(r"[A-Za-z_][\w.]*", block.name):
                raise Error(f"{block.name!r} cannot name a tensor: use letters, digits, _ and .")
            contents, file = block.contents(), f"{block.name}.bin"
            (folder / file).write_bytes(contents)
            tensors[block.name] = {"dtype": block.array.dtype, "shape": block.shape(), "file": file}
            if has_tables and block.array.dtype in ("s64", "u64"):
                tensors[block.name]["at"] = self.find_pointers(contents, block.name)
        return tensors

    def read(self, folder: Path) -> dict[str, Any]:
        """Each array after the run, from the blocks' files. Those that overlapped still do."""
        saved = {block.name: bytearray((folder / block.name).read_bytes()) for block in self.blocks}
        results: dict[str, Any] = {}
        for name, array in self.arrays.items():
            block = self.block_at(array.address)
            if block and name not in self.empty:
                results[name] = array.read_from(saved[block.name], array.address - block.start)
            else:
                results[name] = array.value
        return results


@dataclass
class Launch:
    ptx: str
    memory: Memory
    keys: Json  # of a launch file. Its `tensors` are those that are no array's

    def check_shared_memory(self, arch: str) -> None:
        most, shared = SHARED_KIB.get(target_of(arch)[0]), self.keys["shared"]
        if most and shared > most * 1024:
            raise Error(f"the kernel takes {shared} bytes of shared memory; {arch} has {most} KiB")

    def write(self, folder: Path, has_tables: bool) -> None:
        (folder / "kernel.ptx").write_text(self.ptx, encoding="utf-8")
        tensors = self.memory.write(folder, has_tables) | self.keys.get("tensors", {})
        header = {"format": "tilescope-launch", "version": 1, "ptx": "kernel.ptx"}
        text = json.dumps(header | self.keys | {"tensors": tensors}, indent=1)
        (folder / "launch.json").write_text(text + "\n", encoding="utf-8")
