"""Where the elements of an array are, whichever library made it."""

import ctypes
import importlib
from dataclasses import dataclass
from typing import Any

from ._cli import Error

# Our name, then those of numpy, ml_dtypes, torch, Triton and the DSL.
_TYPES = [
    "f16 float16 fp16",
    "bf16 bfloat16",
    "f32 float32 fp32",
    "tf32 tfloat32",
    "f64 float64 fp64",
    "e4m3 float8_e4m3fn fp8e4nv float8e4m3fn",
    "e5m2 float8_e5m2 fp8e5 float8e5m2",
    "ue8m0 float8_e8m0fnu float8e8m0fnu",
    "e2m1 float4e2m1fn",
    "u8 uint8 bool boolean",
    *(f"s{bits} int{bits} i{bits}" for bits in (8, 16, 32, 64)),
    *(f"u{bits} uint{bits}" for bits in (16, 32, 64)),
]
_NAMES = {name: row.split()[0] for row in _TYPES for name in row.split()}


def type_name(dtype: object, bits: int = 0) -> str:
    """Our name for a library's element type. One that we lack is a bare width, if that is known."""
    name = str(getattr(dtype, "__name__", dtype)).rpartition(".")[2]
    return _NAMES.get(name.lower(), f"b{bits}" if bits else name)


def is_type_name(name: str) -> bool:
    return name in _NAMES


def library_of(value: object) -> set[str]:
    """The packages that define the value's class and its bases. None is imported to ask."""
    return {str(base.__module__).partition(".")[0] for base in type(value).__mro__}


@dataclass(frozen=True)
class Array:
    """The strides count elements, and the address is that of element (0, 0, ...)."""

    value: Any
    address: int
    dtype: str
    bits: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    is_on_cpu: bool

    def reach(self) -> tuple[int, int]:
        """The lowest address of an element, and the end of the highest."""
        steps = [(size - 1) * step for size, step in zip(self.shape, self.strides, strict=True)]
        lowest, highest = sum(min(s, 0) for s in steps), sum(max(s, 0) for s in steps)
        return (
            self.address + lowest * self.bits // 8,
            self.address + ((highest + 1) * self.bits + 7) // 8,
        )

    def base_reach(self) -> tuple[int, int]:
        """The same of all that it is a view of, as far as its library tells."""
        if hasattr(self.value, "untyped_storage"):
            storage = self.value.untyped_storage()
            return storage.data_ptr(), storage.data_ptr() + storage.nbytes()
        base: Any = getattr(self.value, "base", None)
        if hasattr(base, "ctypes") and base.flags.forc:  # it has no gaps itself
            return base.ctypes.data, base.ctypes.data + base.nbytes
        return self.reach()

    def read_from(self, memory: bytearray, start: int) -> Any:
        """An array like this one, on a copy of memory in which its address is byte `start`."""
        size = self.reach()[1] - self.address
        if "torch" in library_of(self.value):
            torch = importlib.import_module("torch")
            whole = torch.frombuffer(memory, dtype=torch.uint8, count=size, offset=start)
            return whole.view(self.value.dtype).as_strided(self.shape, self.strides)
        numpy = importlib.import_module("numpy")
        if self.bits % 8:
            return numpy.frombuffer(memory, "u1", size, start)
        strides = [stride * self.bits // 8 for stride in self.strides]
        return numpy.ndarray(self.shape, self._numpy_type(numpy), memory, start, strides)

    def _numpy_type(self, numpy: Any) -> Any:
        if isinstance(self.value.dtype, numpy.dtype):
            return self.value.dtype
        for name in (
            name for name, ours in _NAMES.items() if ours == self.dtype.replace("tf", "f")
        ):
            for module in ("numpy", "ml_dtypes"):
                try:
                    return numpy.dtype(getattr(importlib.import_module(module), name))
                except (ImportError, AttributeError, TypeError):
                    continue
        return f"u{self.bits // 8}"


def _from_interface(value: Any, interface: dict[str, Any], is_on_cpu: bool) -> Array:
    shape, size = tuple(interface["shape"]), value.dtype.itemsize
    strides = list(interface.get("strides") or ())
    if not strides:
        for extent in reversed(shape):
            strides.insert(0, size)
            size *= extent
        size = value.dtype.itemsize
    if size == 0 or any(stride % size for stride in strides):
        raise Error(f"the strides {tuple(strides)} are not whole elements of {size} bytes")
    dtype, elements = type_name(value.dtype, 8 * size), tuple(s // size for s in strides)
    return Array(value, interface["data"][0], dtype, 8 * size, shape, elements, is_on_cpu)


def find_array(value: Any) -> Array | None:
    """Of numpy, CuPy or torch, or what the DSL's from_dlpack made of one. Else None."""
    libraries = library_of(value)
    if isinstance(value, _Tensor):
        return find_array(value.array)
    if "torch" in libraries and hasattr(value, "data_ptr"):
        if str(value.layout) != "torch.strided":
            raise Error(f"a {value.layout} tensor has no strides")
        bits = 8 * value.element_size()
        dtype, is_on_cpu = type_name(value.dtype, bits), value.device.type == "cpu"
        shape = tuple(value.shape)
        return Array(value, value.data_ptr(), dtype, bits, shape, value.stride(), is_on_cpu)
    if "cutlass" in libraries and hasattr(type(value), "load_dltensor"):
        bits = 8 if value.element_type.width == 1 else value.element_type.width
        dtype, is_on_cpu = type_name(value.element_type, bits), int(value.memspace) == 0  # generic
        return Array(value, value.data_ptr, dtype, bits, value.shape, value.stride, is_on_cpu)
    if (
        hasattr(value, "dtype")
        and hasattr(value, "strides")
        and "numpy.generic"
        not in [f"{base.__module__}.{base.__name__}" for base in type(value).__mro__]
    ):
        for name in ("__array_interface__", "__cuda_array_interface__"):
            if interface := getattr(value, name, None):
                return _from_interface(value, interface, "cuda" not in name)
    return None


class _Tensor:
    """A numpy array, with what Triton asks of a tensor."""

    def __init__(self, array: Any) -> None:
        self.array, self.dtype, self.shape = array, array.dtype, array.shape
        self._found = _from_interface(array, array.__array_interface__, True)

    def data_ptr(self) -> int:
        return self._found.address

    def stride(self, axis: int | None = None) -> Any:
        return self._found.strides if axis is None else self._found.strides[axis]

    def element_size(self) -> int:
        return self._found.bits // 8


def as_tensor(array: Any) -> Any:
    """Lets a numpy array stand for a torch tensor, as in TensorDescriptor.from_tensor()."""
    return _Tensor(array) if hasattr(array, "__array_interface__") else array


def read_memory(start: int, end: int) -> bytes:
    return bytes((ctypes.c_char * (end - start)).from_address(start)) if end > start else b""
