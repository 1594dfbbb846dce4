"""Live objects, as text that the command line reads."""

import math
import operator
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _cli
from ._arrays import Array, find_array, is_type_name, library_of, type_name
from ._cli import Error
from ._formula import describe_function


@dataclass
class Text:
    text: str
    options: dict[str, Any] = field(default_factory=dict)  # for every command
    style: dict[str, Any] = field(default_factory=dict)  # for a figure
    condition: str = ""  # under which the text is exact
    has_address: bool = False


def _tuple(items: Sequence[object]) -> str:
    return f"({','.join(map(str, items))})"


def _array(array: Array) -> Text:
    layout = f"{_tuple(array.shape or (1,))}:{_tuple(array.strides or (0,))}"
    return Text(layout, {"dtype": array.dtype})


def _reads(text: str, *flags: str) -> bool:
    try:
        _cli.run("eval", [*flags, "-"], text)
    except Error:
        return False
    return True


def _element_type(dtype: Any) -> str:
    """A library's type that we have no name for is its width."""
    if any(dtype is kind for kind in (int, float, complex)):
        raise Error(f"Python's {dtype.__name__} has no one width: name a type such as f32 or s32")
    name = type_name(dtype)
    for key, unit in ("width", 1), ("primitive_bitwidth", 1), ("itemsize", 8):
        size = getattr(dtype, key, None)
        if (
            isinstance(size, int)
            and not is_type_name(name)
            and not _reads("1:1", f"--dtype={name}")
        ):
            return f"b{size * unit}"
    return name


def _size(shape: Any) -> int:
    return math.prod(map(_size, shape)) if isinstance(shape, tuple) else int(shape)


def _layout(value: Any) -> Text:
    """A chain of functions need not be a layout of CuTe's. Its library then evaluates it."""
    text = str(value)
    is_swizzled_layout = re.fullmatch(r"\(?S[^S:]*:[^S:]*", text)  # spares starting a process
    if " o " not in text or "?" in text or is_swizzled_layout or _reads(text):
        return Text(text)
    inner = value
    while not hasattr(inner, "shape"):  # pycute
        inner = inner.layoutA
    sizes = list(map(_size, inner.shape if isinstance(inner.shape, tuple) else [inner.shape]))

    def offset(*indices: int) -> Any:
        return value(sum(int(i) * math.prod(sizes[:mode]) for mode, i in enumerate(indices)))

    return Text(describe_function(offset, sizes)[0], style={"title": text})


def _dsl_tensor(value: Any, address: int | None) -> Text:
    """A swizzle on the pointer acts on the address, which is known only at run time."""
    text = str(value.value.type)
    swizzle = re.search(r'S<(\d+),(\d+),(-?\d+)>, "(.*)"', text)
    if not swizzle or swizzle[1] == "0":
        return Text(text)
    if address is not None:
        pointer = f"smem_ptr[{value.element_type.width}b]({address:#x})"
        text = f"Sw<{swizzle[1]},{swizzle[2]},{swizzle[3]}>_{pointer} o {swizzle[4]}"
        dtype = _element_type(value.element_type)
        return Text(text, {"dtype": dtype}, has_address=True)
    period = 1 << sum(abs(int(number)) for number in swizzle.groups()[:3])
    if value.iterator.alignment >= period:
        return Text(text)
    return Text(
        text,
        condition=f"the swizzle of {text} repeats every {period} bytes, and where the pointer is "
        "in that pattern is known only at run time: give address=BYTES, which is 0 at its start",
    )


def _dsl_atom(value: Any) -> Text:
    """Its type has the element types, but names an instruction that the catalog may lack."""
    text = str(value.type)
    if not text.startswith("!cute.tiled_") and hasattr(value, "shape_mnk"):
        text = f'!cute.tiled_mma<{text}, atom_layout_MNK = <"(1,1,1):(0,0,0)">>'
    text = text if _reads(text) else str(value)
    thread = getattr(value, "thr_idx", None)
    return Text(text, style={"highlight": f"thread={thread}"} if isinstance(thread, int) else {})


def _dsl(value: Any, address: int | None) -> Text | None:
    kinds = {base.__name__ for base in type(value).__mro__}
    if "Atom" in kinds:
        return _dsl_atom(value)
    if "Tensor" in kinds and not hasattr(value, "value"):  # a fake one, which is not traced
        layout = f"{_tuple(value.shape)}:{_tuple(value.stride)}"
        return Text(layout, {"dtype": _element_type(value.element_type)})
    if "Tensor" in kinds:
        return _dsl_tensor(value, address)
    return _layout(value) if kinds & {"Layout", "ComposedLayout", "Swizzle"} else None


def plain(value: Any) -> Any:
    """Inside a kernel, Triton wraps each constant and each tuple."""
    kind = type(value).__name__ if "triton" in library_of(value) else ""
    if kind == "constexpr":
        return plain(value.value)
    return tuple(map(plain, value.values)) if kind == "tuple" else value


def _gluon_text(printed: str) -> str:
    """In a kernel a list prints in parentheses, where one of a single item reads as a number."""
    text, count = re.sub(r"\w*pointer<[^<>]*>", "int64", printed), 1
    while count:
        text, count = re.subn(r"(?<!\w)\(([^()]*?),?\)", r"[\1]", text)
    return text


def _gluon_layout(value: Any, shape: Sequence[int] | None, dtype: str | None) -> Text:
    text = _gluon_text(repr(value))
    if not shape or list(shape) == list(getattr(value, "shape", ())):
        return Text(text)
    if not _reads(text):
        return Text(text, {"set": {"shape": "x".join(map(str, shape))}})
    # Its bases span a shape of their own, and only a type can give it another.
    sizes, dtype = list(shape), dtype or "int32"
    if hasattr(value, "offset_bases"):
        return Text(f"shared_memory_descriptor<{dtype}, {sizes}, {text}, {sizes}>")
    return Text(f"<{sizes}, {dtype}, {text}>")


def _gluon(value: Any, shape: Sequence[int] | None, dtype: str | None) -> Text | None:
    kind = type(value).__name__
    if kind.endswith("Layout"):
        return _gluon_layout(value, shape, dtype)
    if kind == "TensorDescriptor" and hasattr(value, "layout"):
        text = Text(repr(value.layout), {"dtype": _element_type(value.base.dtype)})
        text.options["set"] = {"shape": "x".join(map(str, value.block_shape))}
        return text
    typed = getattr(value, "type", value)  # of a tensor or a descriptor in a kernel
    return Text(_gluon_text(str(typed))) if hasattr(typed, "layout") else None


def _tensor_layouts(value: Any) -> Text:
    if hasattr(value, "shape_mnk"):
        threads = f"{_size(value.c_layout.shape[0])}:1" if value.thr_id is None else value.thr_id
        parts = threads, value.shape_mnk, value.a_layout, value.b_layout, value.c_layout
        return Text(f"mma_from_layouts{_tuple(parts)}", style={"title": value.name})
    if hasattr(value, "src_layout_bits"):
        destination = value.dst_layout_bits
        parts = value.thr_id, value.src_layout_bits, destination, destination, "uint1b_t"
        return Text(f"copy_from_layouts{_tuple(parts)}", style={"title": value.name})
    return _layout(value)


def is_function(value: object) -> bool:
    libraries = {"cutlass", "triton", "tilelang", "tensor_layouts", "pycute"}
    return callable(value) and not isinstance(value, type) and not libraries & library_of(value)


def check_shape(values: Sequence[object], options: dict[str, Any]) -> None:
    """Refuses a shape= that would go unused."""

    def is_open(value: object) -> bool:
        is_text = isinstance(value, str | os.PathLike)
        return is_text or is_function(value) or "triton" in library_of(value)

    if options.get("shape") is not None and not any(map(is_open, values)):
        raise Error(
            "this has its own shape, and takes no shape=. To put a (thread, value) layout on a "
            'tile, give f"thread_value({layout}, (ROWS, COLUMNS))"'
        )


def _describe(
    value: Any, shape: Sequence[int] | None, dtype: str | None, address: int | None
) -> Text | None:
    libraries = library_of(value)
    if isinstance(value, str):
        return Text(value)
    if isinstance(value, os.PathLike):
        if not os.path.exists(value):
            raise Error(f"there is no file {os.fspath(value)}")
        return Text(os.path.abspath(value))  # a name such as 8 or A would read as an expression
    if array := find_array(value):
        return _array(array)
    if "cutlass" in libraries:
        return _dsl(value, address)
    if "triton" in libraries:
        return _gluon(value, shape, dtype)
    if "tilelang" in libraries:
        return Text(repr(value)) if hasattr(value, "get_forward_index") else None
    if "tensor_layouts" in libraries:
        return _tensor_layouts(value)
    if "pycute" in libraries:
        return _layout(value)
    if not is_function(value):
        return None
    if shape is None:
        raise Error("a function of indices needs their extents: give shape=(ROWS, COLUMNS)")
    text, title = describe_function(value, shape)
    return Text(text, style={} if title == text else {"title": title})


def describe(values: Sequence[object], options: dict[str, Any]) -> list[Text]:
    """The text of each value. Completes `options` with what the values know of themselves."""
    shape, address = options.pop("shape", None), options.pop("address", None)
    try:
        if shape is not None:
            shape = tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))
    except TypeError:
        raise Error(f"shape is a flat tuple of integers, not {shape!r}") from None
    if shape and all(isinstance(value, str | os.PathLike) for value in values):
        options.setdefault("extent", shape)
    if options.get("dtype") is not None:
        options["dtype"] = _element_type(options["dtype"])
    texts = []
    for value in values:
        text = _describe(plain(value), shape, options.get("dtype"), address)
        if not text:
            kind = f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")
            raise Error(
                f"this {kind} is no layout, tensor, MMA, copy, array or function of indices"
            )
        texts.append(text)
    if address and not any(text.has_address for text in texts):
        raise Error("address= is only for a tensor of the CuTe DSL whose pointer is swizzled")
    for key in {key for text in texts for key in text.options}:
        known = [text.options[key] for text in texts if key in text.options]
        agrees = all(item == known[0] for item in known)
        if key == "set" and not agrees:
            raise Error(f"the layouts are on different shapes: {known[0]} and {known[-1]}")
        if key == "set":
            options[key] = known[0] | dict(options.get(key) or {})
        elif agrees and options.get(key) is None:
            options[key] = known[0]
    return texts
