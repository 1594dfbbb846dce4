"""Triton's kernels, against numpy and torch."""

import json
import os
import random
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
import pytest
import tilescope
import torch
import triton
import triton.language as tl
from support import offsets
from triton.tools.tensor_descriptor import TensorDescriptor


def integers(*shape: int, dtype: Any = np.float16) -> Any:
    return np.random.default_rng(shape).integers(-3, 4, shape).astype(dtype)


def cli(*arguments: str | Path) -> bytes:
    command = [os.environ["TILESCOPE_CLI"], "kernel", "--json", *arguments]
    return subprocess.run(command, capture_output=True, check=False).stdout


@triton.jit
def matmul(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    depth: tl.tensor,
    a_strides: tl.tensor,
    b_strides: tl.tensor,
    pitch: tl.tensor,
    B: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * B + tl.arange(0, B)[:, None]
    columns = tl.program_id(1) * B + tl.arange(0, B)[None, :]
    total = tl.zeros((B, B), tl.float32)
    for first in range(0, depth, 32):
        k = first + tl.arange(0, 32)
        left = tl.load(a + rows * a_strides[0] + k[None, :] * a_strides[1])
        right = tl.load(b + k[:, None] * b_strides[0] + columns * b_strides[1])
        total = tl.dot(left, right, total)
    tl.store(c + rows * pitch + columns, total)


@pytest.mark.parametrize("arch", ["sm80", "sm90", "sm100", "sm107"])
def test_a_product_of_views(arch: str, tmp_path: Path) -> None:
    a = torch.tensor(integers(128, 160)).bfloat16()[:, 32:128]
    b, c = torch.tensor(integers(64, 96)).bfloat16().T, torch.zeros(128, 64)

    def grid(meta: dict[str, int]) -> tuple[int, int]:
        return 128 // meta["B"], 64 // meta["B"]

    run = tilescope.kernel(matmul, grid, a, b, c, 96, a.stride(), b.stride(), 64, B=64, arch=arch)
    assert torch.equal(run.tensors["c"], a.float() @ b.float())
    assert torch.equal(run.tensors["b"], b) and not c.any()
    assert run.report["target"].startswith(f"sm_{arch[2:]}") and not run.report["faults"]
    assert run.report["mmas"][0]["a"]["tensor"] == "a"
    assert run.where("a", 70, 9)[0]["source"].startswith("test_triton_kernels.py:")
    assert run.where("b", 9, 60) == json.loads(cli(run.save(tmp_path), "--at=b:60,9"))["places"]
    assert run.show(tile="a.shared").png.startswith(b"\x89PNG")
    assert json.loads(cli(tmp_path, "--all")) == run.report


def set_boxes(named: dict[str, Any]) -> None:
    for name in "abc":
        named[name].block_shape = [named["B"], 64]


@triton.autotune([triton.Config({"B": b}, pre_hook=set_boxes) for b in (64, 128)], key=["depth"])
@triton.heuristics({"STEPS": lambda named: triton.cdiv(named["depth"], 64)})
@triton.jit
def matmul_tma(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, depth: tl.tensor, B: tl.constexpr, STEPS: tl.constexpr
) -> None:
    row = tl.program_id(0) * B
    total = tl.zeros((B, B), tl.float32)
    for step in range(STEPS):
        total = tl.dot(a.load([row, step * 64]), b.load([0, step * 64]).T, total)
    c.store([row, 0], total)


@pytest.mark.parametrize("arch", ["sm80", "sm90", "sm100"])
def test_descriptors_under_an_autotuner_and_a_heuristic(arch: str) -> None:
    a, b, c = integers(100, 256)[:, 8:144], integers(64, 136), np.zeros((100, 64), np.float32)
    maps = [TensorDescriptor.from_tensor(tilescope.as_tensor(x), [1, 1]) for x in (a, b, c)]
    with pytest.raises(tilescope.Error, match="(?s)matmul_tma is autotuned.*config=1: B: 128"):
        tilescope.kernel(matmul_tma, (2,), *maps, 136, arch=arch)
    run = tilescope.kernel(matmul_tma, (2,), *maps, 136, arch=arch, config=0)
    assert (run.tensors["c"] == a.astype("f4") @ b.T).all()
    assert tilescope.kernel(matmul_tma, (2,), *maps, 136, arch=arch, B=64).report == run.report


@triton.jit
def scale(
    x: tl.tensor,
    y: tl.tensor,
    factor: tl.tensor,
    count: tl.tensor,
    x_step: tl.tensor = 1,
    y_step: tl.tensor = 1,
) -> None:
    i = tl.program_id(0) * 64 + tl.arange(0, 64)
    value = tl.load(x + i * x_step, i < count).to(tl.float32)
    tl.store(y + i * y_step, value * factor, i < count)


@pytest.mark.parametrize("seed", range(8))
def test_views_of_one_array(seed: int) -> None:
    draw = random.Random(seed)
    whole = np.arange(800, dtype=np.float32)
    x, y = whole[draw.randrange(9) * 2 :: 2][:100], whole[draw.randrange(9) * 2 + 1 :: 4][:100]
    x = x[::-1] if seed % 2 else x
    run = tilescope.kernel(scale, (2,), x, y, np.float32(0.5), 100, x.strides[0] // 4, y_step=4)
    assert (run.tensors["y"] == x / 2).all() and (run.tensors["x"] == x).all()


@pytest.mark.parametrize("wrap", [np.asarray, torch.from_numpy])
def test_the_gaps_of_a_view_have_what_its_base_has(wrap: Any) -> None:
    whole = np.arange(1, 65, dtype="f4").reshape(4, 16)
    run = tilescope.kernel(scale, (1,), wrap(whole)[:, 1:4], np.zeros(63, "f4"), 1.0, 63)
    assert (run.tensors["y"] == whole.flat[1:]).all()


def test_a_refused_run_leaves_no_files(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(tilescope.Error) as kept:
        tilescope.kernel(scale, (2,), integers(100), integers(100), 2.0, 100, max_steps=3)
    assert kept.traceback and not list(tmp_path.glob("tilescope-*"))


def test_a_window_keeps_the_launch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    tabs: list[Any] = []
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("tilescope._cli.open_window", tabs.append)
    run = tilescope.kernel(scale, (2,), integers(100), integers(100), 2.0, 100, cta=1)
    run.open()
    run.open()
    del run
    (folder,) = tmp_path.glob("tilescope-*")
    assert tabs[1]["kernel"] == {"file": str(folder / "launch.json"), "cta_x": 1}


@triton.jit
def store_at(address: tl.tensor) -> None:
    tl.store(address.to(tl.pointer_type(tl.int32)), 7)


def test_an_address_as_an_integer() -> None:
    x = np.zeros(4, "i4")
    run = tilescope.kernel(store_at, (1,), x[2:].ctypes.data, memory={"x": x})
    assert list(run.tensors["x"]) == [0, 0, 7, 0]


def test_one_array_twice() -> None:
    x = integers(100, dtype=ml_dtypes.bfloat16)
    run = tilescope.kernel(scale, (2,), x, x, -2, 100)
    assert run.tensors["x"].dtype == x.dtype and (run.tensors["x"] == -2 * x).all()
    part = tilescope.kernel(scale, (2,), x, x, 0.0, 100, cta=1)
    assert (part.tensors["y"][:64] == x[:64]).all() and "one cluster of" in repr(part)


def test_nothing_to_do() -> None:
    assert tilescope.kernel(scale, (1,), torch.zeros(0), torch.zeros(0), 2.0, 0).is_clean


def test_more_shared_memory_than_the_target_has() -> None:
    a, c = integers(256, 256, dtype="f4"), np.zeros((256, 256), "f4")
    arguments = a, a, c, 256, (256, 1), (1, 256), 256
    with pytest.raises(tilescope.Error, match="shared memory; sm86 has 99 KiB"):
        tilescope.kernel(matmul, (2, 2), *arguments, B=128, num_stages=5, arch="sm86")


def test_a_fault_is_reported() -> None:
    run = tilescope.kernel(scale, (2,), integers(100), integers(100), 2.0, 128)
    assert not run.is_clean and run.report["faults"][0]["message"] in " ".join(str(run).split())
    with pytest.raises(tilescope.Error, match="a fault stopped the run"):
        run.tensors["y"]


class Table(NamedTuple):
    rows: Any
    length: int


@triton.jit
def add_rows(table: tl.tensor, out: tl.tensor, negates: tl.tensor) -> None:
    total = tl.zeros((32,), tl.int32)
    for i in range(table.length):
        total += tl.load(tl.load(table.rows + i).to(out.dtype) + tl.arange(0, 32))
    tl.store(out + tl.arange(0, 32), -total if negates else total)


def test_a_table_of_addresses() -> None:
    rows = {"p": integers(32, dtype="i4"), "q": integers(2, 32, dtype="i4")}
    table = Table(np.array([rows["p"].ctypes.data, rows["q"][1].ctypes.data]), 2)
    run = tilescope.kernel(add_rows, (1,), table, np.zeros(32, "i4"), True, memory=rows)
    assert (run.tensors["out"] == -rows["p"] - rows["q"][1]).all()


@pytest.mark.parametrize(
    ("grid", "x", "options", "message"),
    [
        (2, integers(100), {}, "the grid is a tuple"),
        ((2,), integers(100), {"arch": "hopper"}, "arch is a name such as"),
        ((2,), integers(100), {"config": 0}, "scale is not autotuned"),
        ((2,), torch.zeros(100, device="meta"), {}, r"pass x.cpu\(\)"),
        ((2,), integers(100), {"memory": {"x": integers(4)}}, "has the name x"),
        ((2,), integers(100), {"max_steps": 3}, "3"),
    ],
)
def test_refusals(grid: object, x: object, options: dict[str, Any], message: str) -> None:
    with pytest.raises(tilescope.Error, match=message):
        tilescope.kernel(scale, grid, x, integers(100), 2.0, 100, **options)
    assert triton.language.target_info.current_target() is None  # Triton has its own driver back


def test_a_view_of_torch() -> None:
    view = torch.arange(120).reshape(4, 5, 6).permute(2, 0, 1)[1::2, 1:, ::3]
    assert offsets(view) == (view.permute(2, 1, 0).flatten() - view[0, 0, 0]).tolist()
