"""Kernels of the CuTe DSL, against numpy."""

import json
import random
from pathlib import Path
from typing import Any

import cuda.bindings.driver as cuda
import cutlass
import cutlass.cute as cute
import ml_dtypes
import numpy as np
import pytest
import tilescope
import torch
from cutlass.cute.nvgpu import cpasync
from cutlass.cute.runtime import from_dlpack, make_fake_compact_tensor, make_ptr


@cute.kernel
def transpose_tile(x: cute.Tensor, y: cute.Tensor, factor: Any, pitch: cutlass.Constexpr) -> None:
    lane, block = cute.arch.thread_idx()[0], cute.arch.block_idx()[0]
    layout = cute.make_layout((32, 32), stride=(pitch, 1))
    tile = cutlass.memory.SmemAllocator().allocate_tensor(x.element_type, layout)
    for row in range(32):
        tile[row, lane] = (x[32 * block + row, lane] * factor).to(x.element_type)
    cute.arch.sync_threads()
    for row in range(32):
        y[row, 32 * block + lane] = tile[lane, row]


class Transpose:
    def __init__(self, pitch: int, times: int = 1) -> None:
        self.pitch, self.times = pitch, times

    @cute.jit
    def __call__(
        self, x: cute.Tensor, y: cute.Tensor, factor: cutlass.Float32, stream: cuda.CUstream
    ) -> None:
        for _ in cutlass.range_constexpr(self.times):
            launcher = transpose_tile(x, y, factor, self.pitch)
            launcher.launch(grid=(x.shape[0] // 32, 1, 1), block=(32, 1, 1), stream=stream)


def test_a_conflict_and_its_fix() -> None:
    x = torch.rand(96, 40, generator=torch.Generator().manual_seed(1))[:, 4:36]
    for pitch in 32, 33:
        y = np.zeros((32, 96), "f4")
        run = tilescope.kernel(Transpose(pitch), None, x, y, factor=2.0)
        assert (run.tensors["y"] == 2 * x.numpy().T).all()
        assert run.is_clean == (pitch == 33) and not run.report["faults"]
        assert run.report["global"]["sectors"] > 0


@cute.kernel
def allocate(out: Any, parts: cutlass.Constexpr, in_branch: cutlass.Constexpr) -> None:
    smem = cutlass.memory.SmemAllocator()
    for i in cutlass.range_constexpr(len(parts)):
        size, alignment, partition = parts[i]
        part = cute.make_tensor(smem.allocate(size, alignment, partition=partition), size)
        part[size - 1] = cutlass.Int8(1)
    if cutlass.const_expr(in_branch):  # noqa: SIM102
        if out[0] > 0:
            cute.make_tensor(cutlass.memory.SmemAllocator().allocate(8), 8)[7] = cutlass.Int8(1)
    out[0], out[1] = smem.calculate_total_usage(), cute.arch.dynamic_smem_size()


@cute.jit
def allocates(out: Any, parts: cutlass.Constexpr, in_branch: cutlass.Constexpr) -> None:
    allocate(out, parts, in_branch).launch(grid=(1, 1, 1), block=(1, 1, 1))


@pytest.mark.parametrize("seed", range(6))
def test_shared_bytes_are_the_total_that_the_kernel_sees(seed: int) -> None:
    draw, partitions = random.Random(seed), list(cutlass.memory.SmemPartition)
    parts = tuple(
        (draw.randint(1, 3000), 1 << draw.randrange(11), draw.choice(partitions))
        for _ in range(1 + seed)
    )
    run = tilescope.kernel(allocates, None, np.zeros(2, "i4"), parts, False)
    total, given = run.tensors["out"]
    assert run.is_clean and total == given >= sum(size for size, _, _ in parts)


def test_allocations_in_a_branch() -> None:
    out, parts = np.ones(2, "i4"), ((4, 1, cutlass.memory.SmemPartition.USER),)
    assert list(tilescope.kernel(allocates, None, out, (), True).tensors["out"]) == [8, 8]
    with pytest.raises(tilescope.Error, match="Add\n  shared=BYTES"):
        tilescope.kernel(allocates, None, out, parts, True)
    assert tilescope.kernel(allocates, None, out, parts, True, shared=12).is_clean


def test_types_that_numpy_lacks() -> None:
    x = np.arange(1024).reshape(32, 32).astype(ml_dtypes.bfloat16)
    y = from_dlpack(torch.zeros(32, 32, dtype=torch.bfloat16))
    result = tilescope.kernel(Transpose(34), None, x, y, 2.0).tensors["y"]
    assert result.dtype == x.dtype and (result == 2 * x.T).all()


@cute.jit
def on_pointers(x: cute.Pointer, y: cute.Pointer, pitch: cutlass.Constexpr) -> None:
    tensors = [cute.make_tensor(pointer, cute.make_layout((32, 32))) for pointer in (x, y)]
    transpose_tile(*tensors, 1.0, pitch).launch(grid=(1, 1, 1), block=(32, 1, 1), smem=4224)


def test_pointers() -> None:
    arrays = {"x": np.arange(1024, dtype="f4").reshape(32, 32), "y": np.zeros((32, 32), "f4")}
    space = cutlass.AddressSpace.gmem
    pointers = [make_ptr(cutlass.Float32, array.ctypes.data, space) for array in arrays.values()]
    with pytest.raises(tilescope.Error, match="x points to none of the arrays"):
        tilescope.kernel(on_pointers, None, *pointers, 33)
    run = tilescope.kernel(on_pointers, None, *pointers, 33, memory=arrays)
    assert (run.tensors["y"] == arrays["x"].T).all()


@cute.kernel
def load_box(atom: Any, source: Any, out: Any, layout: Any, box: cutlass.Constexpr) -> None:
    smem = cutlass.memory.SmemAllocator()
    tile = smem.allocate_tensor(out.element_type, layout.outer, 1024, layout.inner)
    barrier = smem.allocate_array(cutlass.Int64, 1)
    corner = cute.local_tile(source, box, (1,) * len(box))
    grouped = [cute.group_modes(tensor, 0, len(box)) for tensor in (tile, corner)]
    to, start = cpasync.tma_partition(atom, 0, cute.make_layout(1), *grouped)
    with cute.arch.elect_one():
        cute.arch.mbarrier_init(barrier, 1)
        cute.arch.mbarrier_init_fence()
        cute.arch.mbarrier_arrive_and_expect_tx(
            barrier, cute.size_in_bytes(out.element_type, layout)
        )
    cute.arch.sync_threads()
    cute.copy(atom, start, to, tma_bar_ptr=barrier)
    cute.arch.mbarrier_wait(barrier, 0)
    for i in range(cute.arch.thread_idx()[0], cute.size(tile), 32):
        out[i] = tile[i]


@cute.jit
def copy_box(
    x: cute.Tensor, out: cute.Tensor, box: cutlass.Constexpr, bits: cutlass.Constexpr
) -> None:
    layout = cute.make_composed_layout(cute.make_swizzle(bits, 4, 3), 0, cute.make_layout(box))
    atom, source = cpasync.make_tiled_tma_atom(cpasync.CopyBulkTensorTileG2SOp(), x, layout, box)
    load_box(atom, source, out, layout, box).launch(grid=(1, 1, 1), block=(32, 1, 1))


@pytest.mark.parametrize("seed", range(10))
def test_tensor_maps(seed: int, tmp_path: Path) -> None:
    """Each key that is read from the IR decides what the copy brings."""
    draw = random.Random(seed)
    dtype, bits = np.dtype(("u1", "f2", "f4", "u4", "f8")[seed // 2]), draw.randrange(4)
    box = ((16 << bits) // dtype.itemsize, 8, *draw.choices((2, 3), k=seed % 4))
    shape = [2 * size - draw.randrange(2) for size in box]
    whole = np.random.default_rng(seed).integers(1, 99, [3 * size for size in box[::-1]])
    x = whole.astype(dtype).T[tuple(map(slice, shape))]
    tensor = from_dlpack(x, assumed_align=16)
    out = np.zeros(np.prod(box), dtype)
    run = tilescope.kernel(copy_box, None, tensor, out, box, bits, arch="sm90")
    expected = np.pad(x, [(0, 1)] * len(box))[tuple(slice(size, 2 * size) for size in box)]
    assert not run.report["faults"], str(run)
    assert (run.tensors["out"] == expected.flatten("F")).all()
    tensor_map = json.loads(run.save(tmp_path).read_text())["arguments"][0]
    assert tensor_map["type"] == f"{dtype.kind}{8 * dtype.itemsize}"


@cute.kernel
def share_box(atom: Any, source: Any, out: Any, layout: Any) -> None:
    smem, rank = cutlass.memory.SmemAllocator(), cute.arch.block_idx()[0]
    tile = smem.allocate_tensor(out.element_type, layout, 128)
    barrier = smem.allocate_array(cutlass.Int64, 1)
    grouped = [cute.group_modes(t, 0, 2) for t in (tile, cute.local_tile(source, (32, 8), (0, 0)))]
    to, start = cpasync.tma_partition(atom, rank, cute.make_layout(2), *grouped)
    with cute.arch.elect_one():
        cute.arch.mbarrier_init(barrier, 1)
        cute.arch.mbarrier_init_fence()
        cute.arch.mbarrier_arrive_and_expect_tx(barrier, 1024)
    cute.arch.cluster_arrive()
    cute.arch.cluster_wait()
    cute.copy(atom, start, to, tma_bar_ptr=barrier, mcast_mask=cutlass.Int16(3))
    cute.arch.mbarrier_wait(barrier, 0)
    for i in range(cute.arch.thread_idx()[0], 256, 32):
        out[rank, i] = tile[i]
    cute.arch.cluster_arrive()
    cute.arch.cluster_wait()


@cute.jit
def multicast(x: cute.Tensor, out: cute.Tensor) -> None:
    layout, op = cute.make_layout((32, 8)), cpasync.CopyBulkTensorTileG2SMulticastOp()
    atom, source = cpasync.make_tiled_tma_atom(op, x, layout, (32, 8), num_multicast=2)
    launcher = share_box(atom, source, out, layout)
    launcher.launch(grid=(2, 1, 1), block=(32, 1, 1), cluster=(2, 1, 1), smem=1032)


def test_a_multicast() -> None:
    x, out = np.arange(512, dtype="f4").reshape(8, 64)[:, :32].T, np.zeros((2, 256), "f4")
    whole: dict[str, object] = {"tensor": "x", "box": [4, 32]}
    with pytest.raises(tilescope.Error, match="x is a view"):
        tilescope.kernel(multicast, None, x, out, arch="sm90", arguments={0: whole})
    whole |= {"shape": [8, 32], "strides": [64, 1], "type": "f32"}
    for given in None, {"box": [4, 32]}, whole:
        run = tilescope.kernel(multicast, None, x, out, arch="sm90", arguments={0: given})
        assert run.is_clean and (run.tensors["out"] == x.flatten("F")).all()


@cute.kernel
def scale(spare: Any, x: Any, y: Any, unused: Any, factor: Any, term: Any, flag: Any) -> None:
    i = cute.arch.block_idx()[0]
    if flag:
        y[i] = x[i] * factor + term


@cute.jit
def plain(spare: Any, x: Any, y: Any, n: int, factor: float, flag: bool) -> None:
    rest = cute.make_tensor(x.iterator + 2, (6,))
    launcher = scale(spare, rest, y, cutlass.Float32(7), factor, cutlass.Int32(-3), flag)
    launcher.launch(grid=(n, 1, 1), block=(1, 1, 1))


@cute.jit
def computed(x: Any, y: Any, n: int, factor: float) -> None:
    rounded = cutlass.Int32(factor)
    launcher = scale(y, x, y, factor, cute.math.sqrt(factor), n, rounded > 0)
    launcher.launch(grid=(rounded, 1, 1), block=(1, 1, 1))


def test_parameters_that_the_compiler_drops() -> None:
    x, y = np.arange(8, dtype="f4"), np.zeros(6, "f4")
    run = tilescope.kernel(plain, None, y.copy(), x, y, 5, 0.5, True)
    assert list(run.tensors["y"]) == [*(x[2:7] * 0.5 - 3), 0]
    with pytest.raises(tilescope.Error, match=r"grid \[5, 1, 1\], not \[6, 1, 1\]"):
        tilescope.kernel(plain, (6,), y.copy(), x, y, 5, 0.5, True)


def test_what_is_not_stated_is_asked_for() -> None:
    x, y = np.arange(8, dtype="f4"), np.zeros(8, "f4")
    with pytest.raises(tilescope.Error) as raised:
        tilescope.kernel(computed, None, x, y, 7, 9.0)
    assert "as the grid" in str(raised.value) and "3 (4 bytes): {" in str(raised.value)
    assert '={2: {"dtype": "f32", "value": NUMBER}, 4: {"dtype": "s8"' in str(raised.value)
    run = tilescope.kernel(computed, (8,), x, y, 7, 9.0, arguments={2: 3.0, 4: 1})
    assert (run.tensors["y"] == 3 * x + 7).all()
    with pytest.raises(tilescope.Error, match="grid takes integers"):
        tilescope.kernel(computed, (7.5,), x, y, 7, 9.0, arguments={2: 3.0, 4: 1})
    with pytest.raises(tilescope.Error, match="has 0 to 4"):
        tilescope.kernel(computed, (8,), x, y, 7, 9.0, arguments={5: 1})


@cute.jit
def formulas(m: Any, n: Any, f: Any) -> tuple[Any, ...]:
    tiles = cute.ceil_div((m, n, 1), (128, 3, 1))
    step, other = 1, f
    if n > 20:
        step = m - 999
    elif n % 2 == 0 and m != 5:
        step, other = min(m, n) << 2, 1 / f
    return (
        tiles[0] * 2 + cute.size(tiles),
        cute.size(tiles, mode=[1]) - cute.ceil_div(m, n),
        step * 2654435 * 1001,
        (m + 127) // 128 ^ max(n >> 1, 3) | cutlass.Int32(m <= n),
        cutlass.Int64(step) * 2654435 * 1001 if m > 300 else cutlass.Int64(n),
        other * 1.44269504 - n,
    )


@cute.kernel
def store(out: Any, values: Any) -> None:
    for i in cutlass.range_constexpr(len(values)):
        out[i] = cutlass.Float64(values[i])


@cute.jit
def on_gpu(out: Any, m: cutlass.Int32, n: cutlass.Int32, f: cutlass.Float32) -> None:
    values = tuple(cutlass.as_numeric(value) for value in formulas(m, n, f))
    if n > 0:
        store(out, values).launch(grid=(1, 1, 1), block=(1, 1, 1))


@cute.jit
def on_host(out: Any, m: cutlass.Int32, n: cutlass.Int32, f: cutlass.Float32) -> None:
    values = formulas(m, n, f)
    for i in cutlass.range_constexpr(len(values)):
        out[i] = cutlass.Float64(values[i])


@pytest.mark.parametrize("seed", range(12))
def test_arithmetic_is_what_the_host_would_do(seed: int) -> None:
    draw, expected = random.Random(seed), np.zeros(6)
    numbers = draw.randint(1, 700), draw.randint(1, 30), draw.uniform(-9, 9)
    on_host(from_dlpack(expected), *numbers)
    run = tilescope.kernel(on_gpu, None, np.zeros(6), *numbers)
    assert list(run.tensors["out"]) == list(expected)


@cute.jit
def in_a_branch(x: Any, y: Any, factor: float) -> None:
    if cute.math.sqrt(factor) > 0:
        transpose_tile(x, y, factor, 33).launch(grid=(1, 1, 1), block=(32, 1, 1))


def test_refusals() -> None:
    x = np.zeros((32, 32), "f4")
    for function, first, message in [
        (Transpose(33, times=2), x, "launches 2 kernels"),
        (Transpose(33, times=0), x, "launches 0 kernels"),
        (in_a_branch, x, "in a loop, or in a branch"),
        (Transpose(33), make_fake_compact_tensor(cutlass.Float32, (32, 32)), "x is a fake"),
        (Transpose(33), from_dlpack(x).mark_layout_dynamic(), "x has a dynamic layout"),
        (print, x, "is no function of"),
    ]:
        with pytest.raises(tilescope.Error, match=message):
            tilescope.kernel(function, None, first, x.copy(), 1.0)
