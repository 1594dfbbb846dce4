"""The functions of the package, on text."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tilescope
from support import cells

SWIZZLED = "Sw<3,3,3> o 0 o (8,64):(64,1)"


def test_where_goes_both_ways() -> None:
    (match,) = tilescope.where(SWIZZLED, 3, 10, dtype=np.float16)["matches"]
    assert (match["offset"], match["bank"]) == (202 ^ 3 * 8, 420 // 4 % 32)
    assert tilescope.where(SWIZZLED, offset=210)["matches"][0]["element"] == [3, 10]
    assert tilescope.where(SWIZZLED, (3, 10))["count"] == 1
    assert tilescope.where(SWIZZLED, None, range(2, 5))["count"] == 8 * 3
    assert tilescope.where("((2,4),8):((8,16),1)", (1, 3), 2)["matches"][0]["offset"] == 58


def test_where_takes_slices_and_axes() -> None:
    assert tilescope.where(SWIZZLED, slice(None), slice(2, 5))["count"] == 8 * 3
    operand = "mma.m16n8k16.f32.f16.f16.f32.A"
    assert tilescope.where(operand, K=9) == tilescope.where(operand, None, 9)
    assert tilescope.where(operand, range(4), None, K=9)["count"] == 4


def test_a_type_that_has_no_name_is_its_width() -> None:
    assert tilescope.where(SWIZZLED, 0, 1, dtype=np.dtype("M8[s]"))["element_bits"] == 64


def test_a_note_is_passed_on(capsys: pytest.CaptureFixture[str]) -> None:
    tilescope.table("mma.m16n8k16", operand="C")
    assert "mma.m16n8k16 is read as" in capsys.readouterr().err


def test_a_difference_is_an_answer() -> None:
    tile = np.zeros((32, 32), np.float32)
    assert tilescope.compare(tile, "(32,32):(32,1)")["equal"]
    assert tilescope.compare(tile, tile.astype(np.int8).T)["relation"] == "transposed"


def test_identify() -> None:
    answer = tilescope.identify(lambda r, c: r * 64 + (c ^ r * 8), shape=(8, 64), dtype="f16")
    assert "UMMA::Layout_K_SW128_Atom<half_t>" in answer["names"]


def test_a_fix_ends_the_conflict() -> None:
    tile = np.zeros((32, 32), np.float32)
    assert tilescope.banks(tile, "ld.b32", "across")["wavefronts"] == 32
    fixed = tilescope.fix(tile, "st.b32", ("ld.b32", "across"))["layout"]
    for op, access in ("st.b32", None), ("ld.b32", "across"):
        assert tilescope.banks(fixed, op, access, dtype="f32")["wavefronts"] == 1


def test_an_access_may_be_live() -> None:
    tile = np.zeros((32, 32), np.float32)
    answer = tilescope.banks(tile, "ld.b32", lambda lane, v: (lane, v), access_shape=(32, 32))
    assert answer["wavefronts"] == 32
    sources = np.zeros((32, 64), np.float32)[:, :32], "(32,32):(64,1)"
    live, text = (tilescope.banks(tile, "cp.async.cg.b128", source=x) for x in sources)
    assert live == text
    assert tilescope.banks(None, "ld.b32", addresses=range(0, 256, 8))["wavefronts"] == 2
    assert tilescope.banks(None, "ld.b32", addresses="0,128,256" + ",_" * 29)["wavefronts"] == 3
    order = np.random.default_rng(0).permutation(8192)
    with pytest.raises(tilescope.Error, match="too long as text"):
        tilescope.banks(tile, "ld.b32", lambda t, v: (order[t * 64 + v], 0), access_shape=(128, 64))
    with pytest.raises(tilescope.Error, match="give access_shape="):
        tilescope.banks(tile, "ld.b32", lambda lane, v: (lane, v))


def test_an_error_has_the_message_of_the_command() -> None:
    command = [os.environ["TILESCOPE_CLI"], "table", "(8,6x4):(64,1)"]
    printed = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    with pytest.raises(tilescope.Error) as caught:
        tilescope.show("(8,6x4):(64,1)")
    assert printed == f"tilescope-cli: {caught.value}\n"


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (3.5, {}, "this float is no layout"),
        ("--help", {}, "column"),
        ("8:1\0", {}, "NUL|null"),
        ("8:1", {"colour": "bank"}, "--colour"),
        ("Sw<3,4,3> o 0 o (8,64):(64,1)", {"dtype": "f16"}, "ambiguous"),
        ("8:1", {"dtype": float}, "float has no one width"),
        (Path("8"), {}, "there is no file 8"),
        (np.zeros((32, 4)), {"shape": (16, 8)}, "takes no shape="),
        (np.zeros((32, 4)), {"address": 64}, "address= is only for"),
    ],
)
def test_bad_input(x: object, options: dict[str, object], message: str) -> None:
    with pytest.raises(tilescope.Error, match=message):
        tilescope.table(x, **options)


def test_a_file_is_its_text(tmp_path: Path) -> None:
    (tmp_path / "kernel.cu").write_text("auto sA = make_layout(make_shape(bM, 2));")
    assert tilescope.table(tmp_path / "kernel.cu", pick="sA", set={"bM": 3})["shape"] == [3, 2]


def test_figures(tmp_path: Path) -> None:
    figure = tilescope.show(
        SWIZZLED, tmp_path / "it's.pdf", view="both", highlight=[(3, 5), "bank=1"]
    )
    figure.save(tmp_path / "a.png")
    assert (tmp_path / "it's.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "a.png").read_bytes() == figure.png == figure._repr_png_()
    assert "Sw&lt;3,3,3&gt;" in figure.svg
    assert "r if r &lt; c else" in tilescope.show(lambda r, c: r if r < c else 9, shape=(4, 4)).svg
    with pytest.raises(tilescope.Error, match="one layout and then a file's path"):
        tilescope.show(SWIZZLED, np.zeros(4))


def script(path: Path, body: str) -> None:
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.mark.parametrize(
    ("x", "options"),
    [
        ("Sw<3,4,3> o 0 o (8,64):(64,1)", {"dtype": "f16", "swizzle_unit": "bytes"}),
        ("TensorOpMultiplicand<16,64>", {"extent": (64, 16), "view": "both"}),
        ("gl.NVMMASharedLayout(128, 16)", {"set": {"shape": "8x64"}, "highlight": "bank=3"}),
        (np.zeros((4, 8), np.int8).T, {"color": "bank", "transpose": True}),
    ],
)
def test_the_window_gets_the_same_picture(
    x: object, options: dict[str, object], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "tilescope-cli").symlink_to(os.environ["TILESCOPE_CLI"])
    os.mkfifo(tmp_path / "given")
    script(tmp_path / "tilescope", f"cat > '{tmp_path}/given'")
    monkeypatch.setenv("TILESCOPE_CLI", str(tmp_path / "tilescope-cli"))
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("DISPLAY", "")
    figure = tilescope.show(x, None, title="", **options)
    with pytest.raises(tilescope.Error, match="no display"):
        figure.open()
    monkeypatch.setenv("DISPLAY", "unused")
    figure.open()
    workspace = tmp_path / "tabs.tilescope"
    workspace.write_text((tmp_path / "given").read_text())
    assert cells(tilescope.show(workspace, tab=1, title="").svg) == cells(figure.svg)


def test_a_missing_library_is_named(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    message = "error while loading shared libraries: libisal.so.2: cannot open shared object file"
    script(tmp_path / "cli", f"echo '/venv/bin/tilescope-cli: {message}' >&2; exit 127")
    monkeypatch.setenv("TILESCOPE_CLI", str(tmp_path / "cli"))
    with pytest.raises(
        tilescope.Error, match=r"(?s)^error.*libisal.so.2.*apt-get install .*libisal2"
    ):
        tilescope.table("8:1")
