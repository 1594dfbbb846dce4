"""Gluon's layouts, against the views that Triton prints of them."""

import random
import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import tilescope
from support import cells, offsets, points
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.nvidia.blackwell import TensorMemoryLayout
from triton.experimental.gluon.nvidia.hopper import TensorDescriptor


def split(draw: random.Random, count: int) -> list[int]:
    first = 1 << draw.randrange(count.bit_length())
    return [first, count // first]


def random_distributed(draw: random.Random, kind: int) -> Any:
    warps, order = split(draw, draw.choice((1, 4))), draw.sample((0, 1), 2)
    mma = gl.NVMMADistributedLayout([2, 0], warps, [16, 8])
    return [
        gl.BlockedLayout(split(draw, draw.choice((1, 4, 8))), split(draw, 32), warps, order),
        mma,
        gl.NVMMADistributedLayout([3, 0], [4, 1], [16, draw.choice((8, 32)), 16]),
        gl.DotOperandLayout(draw.randrange(2), mma, draw.choice((1, 2, 4))),
        gl.amd.AMDMFMALayout(3, [16, 16, 16], draw.random() < 0.5, warps),
    ][kind]


def owners(layout: Any, shape: list[int]) -> list[int]:
    cells = re.findall(r"(?:T\d+:\d+\|? *)+", layout.format_tensor_view(shape))
    rows, columns = (*shape, 1)[:2]
    held = {
        (int(value), int(thread)): i // columns + rows * (i % columns)
        for i, cell in enumerate(cells)
        for thread, value in re.findall(r"T(\d+):(\d+)", cell)
    }
    return [held[key] for key in sorted(held)]


def places(layout: Any, shape: list[int]) -> list[int]:
    listed = re.findall(r"Offset: (\d+) -> \( *(\d+), *(\d+)\)", layout.format_hardware_view(shape))
    found = {(int(row), int(column)): int(offset) for offset, row, column in listed}
    return [found[row, column] for row, column in points(shape)]


@pytest.mark.parametrize("seed", range(60))
def test_distributed_layouts(seed: int) -> None:
    draw = random.Random(seed)
    layout, shape = random_distributed(draw, seed % 5), [draw.choice((16, 32, 64)) for _ in "MN"]
    if seed % 6 == 5:
        layout, shape = gl.SliceLayout(draw.randrange(2), layout), shape[:1]
    assert offsets(layout, shape=shape) == owners(layout, shape)


@pytest.mark.parametrize("seed", range(10))
def test_linear_layouts(seed: int) -> None:
    draw = random.Random(seed)
    bases = draw.sample([b for i in range(4) for b in ([1 << i, 0], [0, 1 << i])], 8)
    layout = gl.DistributedLinearLayout(bases[:2], bases[2:7], bases[7:], [], [16, 16])
    assert offsets(layout) == offsets(layout, shape=(16, 16)) == owners(layout, [16, 16])
    assert offsets(layout, shape=(32, 8), dtype="f16") == owners(layout, [32, 8])
    shared = gl.SharedLinearLayout(bases)
    assert offsets(shared) == offsets(shared, shape=(16, 16)) == places(shared, [16, 16])


@pytest.mark.parametrize("seed", range(40))
def test_shared_layouts(seed: int) -> None:
    draw = random.Random(seed)
    shape = [draw.choice((64, 128)) for _ in "MN"]
    if seed % 2:
        numbers = (draw.choice((1, 2, 4, 8)) for _ in range(3))
        layout = gl.SwizzledSharedLayout(*numbers, draw.sample((0, 1), 2))
    else:
        width, bits = draw.choice((0, 32, 64, 128)), draw.choice((16, 32))
        layout = gl.NVMMASharedLayout(width, bits, transposed=draw.random() < 0.5)
    assert offsets(layout, shape=shape) == places(layout, shape)


def test_padding_follows_its_definition() -> None:
    layout = gl.PaddedSharedLayout.with_identity_for([[32, 4]], [8, 16], [1, 0])
    assert offsets(layout) == [r * 16 + c + r // 2 * 4 for r, c in points((8, 16))]


def test_a_layout_against_text() -> None:
    layout = gl.NVMMADistributedLayout([2, 0], [1, 1], [16, 8])
    assert tilescope.compare(layout, "mma.m16n8k16.f32.f16.f16.f32.C", shape=(16, 8))["equal"]
    columns = offsets(TensorMemoryLayout((128, 64), 1), shape=(128, 64), dtype=gl.float32)
    assert columns == [(lane << 16) + column for lane, column in points((128, 64))]


def test_a_shape_is_asked_for() -> None:
    with pytest.raises(tilescope.Error, match="the tensor's shape"):
        tilescope.table(gl.NVMMASharedLayout(128, 16))


def test_a_layout_as_an_access() -> None:
    tile = np.zeros((32, 32), np.float32)
    for lanes, wavefronts in ([32, 1], 32), ([1, 32], 1):
        access = gl.BlockedLayout([1, 1], lanes, [1, 1], [1, 0])
        cost = tilescope.banks(tile, "ld.b32", access, access_shape=(32, 32))
        assert cost["wavefronts"] == wavefronts


@gluon.jit
def copy(source: gl.tensor, out: gl.tensor, blocked: gl.constexpr) -> None:
    staged = gl.allocate_shared_memory(gl.float16, [32, 64], source.layout)
    barrier = gl.allocate_shared_memory(gl.int64, [1], gl.nvidia.hopper.mbarrier.MBarrierLayout())
    gl.nvidia.hopper.mbarrier.init(barrier, count=1)
    gl.nvidia.hopper.mbarrier.expect(barrier, 32 * 64 * 2)
    gl.nvidia.hopper.tma.async_load(source, [0, 0], barrier, staged)
    gl.nvidia.hopper.mbarrier.wait(barrier, 0)
    tile = staged.load(blocked)
    tilescope.show(staged, "staged.svg", title="")
    tilescope.show(tile, "tile.svg", title="")
    tilescope.show(blocked, "layout.svg", title="", shape=tile.shape, dtype=tile.dtype)
    tilescope.show(source, "source.svg", title="")
    rows = gl.arange(0, 32, gl.SliceLayout(1, blocked))
    columns = gl.arange(0, 64, gl.SliceLayout(0, blocked))
    gl.store(out + rows[:, None] * 64 + columns[None, :], tile)


@gluon.jit
def vector(x: gl.tensor) -> None:
    pointers = x + gl.arange(0, 256, gl.BlockedLayout([2], [32], [4], [0]))
    tilescope.show(pointers, "int64.svg", title="")
    tilescope.show(gl.load(pointers), "float16.svg", title="")


def test_a_layout_made_in_a_kernel(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("TRITON_ALWAYS_COMPILE", "1")
    monkeypatch.chdir(tmp_path)
    tilescope.kernel(vector, (1,), np.zeros(256, "f2"))
    layout = gl.BlockedLayout([2], [32], [4], [0])
    for dtype in "int64", "float16":
        outside = tilescope.show(layout, shape=256, dtype=dtype, title="")
        assert cells(Path(f"{dtype}.svg").read_text()) == cells(outside.svg)


def test_a_kernel_and_the_values_inside_it(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("TRITON_ALWAYS_COMPILE", "1")
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(1).random((32, 64)).astype(np.float16)
    shared, blocked = (
        gl.NVMMASharedLayout(128, 16),
        gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0]),
    )
    source = TensorDescriptor.from_tensor(tilescope.as_tensor(x), [32, 64], shared)
    run = tilescope.kernel(copy, (1,), source, np.zeros_like(x), blocked, arch="sm90")
    assert run.is_clean, str(run)
    assert (run.tensors["out"] == x).all()
    for file, layout in {
        "staged": shared,
        "source": shared,
        "tile": blocked,
        "layout": blocked,
    }.items():
        outside = tilescope.show(layout, shape=(32, 64), dtype="f16", title="")
        assert cells(Path(f"{file}.svg").read_text()) == cells(outside.svg)
    assert tilescope.compare(run.report["tiles"][0]["cute"], source)["equal"]
