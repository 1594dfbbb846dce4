"""Objects of the small libraries, each against that library's own evaluation."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pycute
import pytest
import tensor_layouts
import tilescope
from support import offsets, points, random_layout, random_swizzle
from tensor_layouts import atoms_amd, atoms_nv


@pytest.mark.parametrize("seed", range(60))
def test_pycute(seed: int) -> None:
    draw = random.Random(seed)
    layout = pycute.Layout(*random_layout(draw))
    for _ in range(seed % 3):
        outer = pycute.Swizzle(*random_swizzle(draw))
        if draw.random() < 0.3:
            outer = pycute.Layout((4, 8, 1024), (draw.randint(1, 9), 40, 400))
        layout = pycute.ComposedLayout(outer, draw.choice((0, 0, 5, 64)), layout)
    assert offsets(layout) == [layout(i) for i in range(pycute.size(layout))]


@pytest.mark.parametrize("seed", range(80))
def test_tensor_layouts(seed: int) -> None:
    draw = random.Random(seed)
    layout = tensor_layouts.Layout(*random_layout(draw))
    size = tensor_layouts.size(layout)
    for _ in range(seed % 3):
        outer = tensor_layouts.Swizzle(*random_swizzle(draw))
        if draw.random() < 0.3:
            outer = tensor_layouts.Layout((4, 8, 1024), (draw.randint(1, 9), 40, 400))
        layout = tensor_layouts.ComposedLayout(outer, layout, offset=draw.choice((0, 0, 5, 64)))
    if seed % 4 == 0:
        layout = tensor_layouts.Tensor(layout, offset=draw.choice((0, 7, 128)))
    assert offsets(layout) == [layout(i) for i in range(size)]


@pytest.mark.parametrize(
    "atom", [atoms_nv.SM80_16x8x16_F32F16F16F32_TN, atoms_amd.CDNA_32x32x8_F32F16F16_MFMA], ids=str
)
def test_an_mma_of_tensor_layouts(atom: Any) -> None:
    for operand in "ABC":
        layout = getattr(atom, f"{operand.lower()}_layout")
        expected = [layout(i) for i in range(tensor_layouts.size(layout))]
        assert offsets(atom, operand=operand) == expected


def test_a_wavefront_has_64_lanes() -> None:
    found = tilescope.where(atoms_amd.CDNA_32x32x8_F32F16F16_MFMA, operand="C", thread=40)
    assert {(match["warp"], match["lane"]) for match in found["matches"]} == {(0, 40)}


def test_a_copy_of_tensor_layouts() -> None:
    atom = atoms_nv.SM75_U32x2_LDSM_N
    for operand, layout in ("Source", atom.src_layout_bits), ("Destination", atom.dst_layout_bits):
        expected = [layout(i) for i in range(tensor_layouts.size(layout))]
        assert offsets(atom, operand=operand) == expected


@pytest.mark.parametrize("seed", range(40))
def test_views_of_numpy(seed: int) -> None:
    draw = random.Random(seed)
    shape = [draw.randint(1, 6) for _ in range(draw.randint(1, 4))]
    view = np.arange(np.prod(shape), dtype=draw.choice(("i2", "f4", "f8"))).reshape(shape)
    view = view[tuple(slice(draw.randrange(n), None, draw.choice((1, 2, -1))) for n in shape)]
    view = view.transpose(draw.sample(range(len(shape)), len(shape)))
    if seed % 5 == 0:
        view = np.broadcast_to(view, (2, *view.shape))
    assert offsets(view) == list(view.flatten("F") - view.flat[0])
    assert tilescope.where(view, offset=0)["element_bits"] == 8 * view.itemsize


def test_a_field_of_a_record_is_refused() -> None:
    with pytest.raises(tilescope.Error, match="not whole elements of 4 bytes"):
        tilescope.table(np.zeros(4, "f4,u1")["f0"])


def random_arithmetic(draw: random.Random, depth: int) -> str:
    if depth == 0:
        return draw.choice(("i", "j", "k", "i", "j", "3", "8", "-5"))
    sign = draw.choice(("+", "-", "*", "^", "&", "|", "//", "%", "<<", ">>"))
    left, right = (random_arithmetic(draw, depth - 1) for _ in range(2))
    if sign in ("//", "%", "<<", ">>"):
        right = draw.choice(("1", "2", "3", "(j + 1)"))
    return f"({left} {sign} {right})"


@pytest.mark.parametrize("seed", range(120))
def test_random_functions(seed: int) -> None:
    draw = random.Random(seed)
    function = eval(f"lambda i, j, k: {random_arithmetic(draw, draw.randint(1, 3))}")
    assert offsets(function, shape=(5, 4, 3)) == [function(*p) for p in points((5, 4, 3))]


@pytest.mark.parametrize("seed", range(60))
def test_random_branches(seed: int) -> None:
    draw = random.Random(seed)
    form = draw.choice(
        (
            "min({}, {}) + abs({}) + ~{}",
            "{} if {} < {} <= 9 else {}",
            "({} or {}) * ({} != {})",
            "divmod({}, 3)[1] if {} in (1, {}) else max({}, 2)",
            "{} // j if j and {} >= {} else {}",
        )
    )
    text = form.format(*(random_arithmetic(draw, draw.randint(0, 2)) for _ in range(4)))
    function, shape = eval(f"lambda i, j, k: {text}"), (24, 20, 18)  # too large to list
    assert offsets(function, shape=shape) == [function(*p) for p in points(shape)], text


def count_bits(row: int, column: int) -> int:
    while row:
        row, column = row >> 1, column + row % 2
    return column


def gray(row: int, column: int) -> int:
    index = row * 8 + column
    for shift in range(1, 12):
        index ^= index >> shift
    return index


ORDER = random.Random(1).sample(range(64), 64)


@pytest.mark.parametrize(
    "function",
    [
        gray,
        count_bits,
        lambda r, c: r + (str(r) + str(c) == "32"),
        lambda r, c: (r * 0x9E3779B97F4A7C15 >> 61) % 8 + c,
        lambda _, _1: _ * 8 + _1,
        lambda r, c: ORDER[r * 8 + c],
        lambda r, c: r if r == c else 64 + c,
        lambda r, c: r if r != 7 else c,
        lambda r, c: max(r, c) + int(r / 2) + abs(r - c) ** 2,
        lambda r, c: {3: 99}.get(r, c),
        lambda r, c: r + c if isinstance(r, int) else 0,
        lambda r, c: np.int32(8) * r + np.bitwise_xor(r, c),
        lambda o, n: o * 8 + n,
        lambda *indices: sum(indices),
        lambda size, int: size * 8 + int,
    ],
)
def test_functions_that_do_more_than_arithmetic(function: Callable[[int, int], int]) -> None:
    assert offsets(function, shape=(8, 8)) == [function(*p) for p in points((8, 8))]


def test_the_largest_function_that_is_listed() -> None:
    order = random.Random(2).sample(range(1 << 13), 1 << 13)
    assert offsets(lambda r, c: order[r + 128 * c], shape=(128, 64)) == order
    with pytest.raises(tilescope.Error, match="8192, not 8256"):
        tilescope.table(lambda r, c: order[r], shape=(129, 64))


def test_arithmetic_is_not_listed() -> None:
    (match,) = tilescope.where(lambda r, c: r * 4096 + (c ^ r), 9, 5, shape=(4096, 4096))["matches"]
    assert match["offset"] == 9 * 4096 + (5 ^ 9)


def test_a_pair_is_a_place_in_a_tile() -> None:
    def accumulator(lane: int, value: int) -> tuple[int, int]:
        return lane // 4 + 8 * (value // 2), 2 * (lane % 4) + value % 2

    assert tilescope.compare(accumulator, "mma.m16n8k16.f32.f16.f16.f32.C", shape=(32, 4))["equal"]


@pytest.mark.parametrize(
    ("function", "shape", "message"),
    [
        (gray, None, "give shape="),
        (gray, (8,), "does not take 1 indices"),
        (gray, (8, 0), "is no shape"),
        (gray, ((2, 4), 8), "a flat tuple of integers"),
        (lambda r, c: r / 2, (2, 2), r"at \(0, 0\) the function gives 0.0"),
    ],
)
def test_bad_functions(function: object, shape: object, message: str) -> None:
    with pytest.raises(tilescope.Error, match=message):
        tilescope.table(function, shape=shape)
