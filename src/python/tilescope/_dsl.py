"""The launch of a CuTe DSL host function: what its IR and PTX state, and the caller's rest."""

import enum
import importlib
import inspect
import json
import math
import operator
import re
import tempfile
from collections.abc import Mapping, Sequence
from typing import Any

from ._arrays import Array, find_array, library_of, read_memory
from ._cli import Error, Json
from ._dsl_ir import Host, Operand
from ._dsl_values import Address
from ._launch import Launch, Memory, target_of


def is_dsl(function: Any) -> bool:
    """A function or method that the DSL has wrapped, or an object that is called through one."""

    def is_wrapper(item: Any) -> bool:
        return str(getattr(item, "__globals__", {}).get("__name__")).startswith("cutlass.")

    items = function, type(function).__call__
    return any(is_wrapper(inspect.unwrap(item, stop=is_wrapper)) for item in items)


def _from_dlpack(array: Array) -> Any:
    cutlass = importlib.import_module("cutlass")
    if "cutlass" in library_of(array.value):
        return array.value
    if "torch" in library_of(array.value):
        return cutlass.cute.runtime.from_dlpack(array.value.detach())
    # numpy exports no type of ml_dtypes.
    name = {"bf16": "BFloat16", "e4m3": "Float8E4M3FN", "e5m2": "Float8E5M2"}.get(array.dtype)
    plain = array.value.view(f"u{array.bits // 8}") if name else array.value
    tensor = cutlass.cute.runtime.from_dlpack(plain)
    if name:
        tensor.element_type = getattr(cutlass, name)
    return tensor


class _Arguments:
    """Turns a host function's arguments into those for cute.compile, and notes their values."""

    def __init__(self, options: str) -> None:
        self.options = options
        self.arrays: dict[str, object] = {}
        self.pointers: dict[str, int] = {}
        self.values: list[object] = []

    def fake(self, name: str, tensor: Any) -> Any:
        """The same tensor in a GPU's memory. Only a traced one tells its alignment."""
        if any(tensor.dynamic_shapes_mask) or any(tensor.dynamic_strides_mask):
            raise Error(
                f"{name} has a dynamic layout, which the DSL passes in a struct that it does not "
                "document: leave out mark_layout_dynamic and mark_compact_shape_dynamic"
            )
        cute, seen = importlib.import_module("cutlass.cute"), []

        def look(traced: Any) -> None:
            seen.append((traced.shape, traced.stride, traced.iterator.alignment))

        cute.compile(cute.jit(look, preprocess=False), tensor, options=self.options)
        shape, stride, alignment = seen[0]
        make = cute.runtime.make_fake_tensor
        return make(tensor.element_type, shape, stride, assumed_align=alignment)

    def adapt(self, name: str, value: Any) -> Any:
        cutlass = importlib.import_module("cutlass")
        if isinstance(value, tuple | list):
            keys = getattr(value, "_fields", range(len(value)))
            items = [self.adapt(f"{name}.{k}", v) for k, v in zip(keys, value, strict=True)]
            return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
        if array := find_array(value):
            self.arrays[name] = value
            self.values.append(Address(array.address))
            return self.fake(name, _from_dlpack(array))
        if isinstance(value, cutlass.cute.Tensor):
            raise Error(f"{name} is a fake tensor, which has no contents: use from_dlpack")
        if isinstance(value, cutlass.cute.Pointer):
            (place,) = value.__c_pointers__()
            self.pointers[name] = int.from_bytes(read_memory(place, place + 8), "little")
            self.values.append(Address(self.pointers[name]))
        elif type(value).__name__ in ("CUstream", "FakeStream"):
            self.values.append(None)
        elif isinstance(value, cutlass.Numeric):
            self.values.append(value.value)
        elif isinstance(value, int | float) and not isinstance(value, enum.Enum):
            self.values.append(value)
        return value


def _keep(function: Any, args: Sequence[Any], meta: Json, options: str) -> tuple[str, str, str]:
    """The IR, the host function's name in it, and the PTX.

    NVIDIA's manual has neither the hook nor --dump-dir. What it has for the two are variables of
    the environment, which the DSL reads once, so they cannot be set for one compilation.
    """
    traces = []
    with tempfile.TemporaryDirectory() as folder:
        compiled = importlib.import_module("cutlass.cute").compile(
            function,
            *args,
            **meta,
            options=f"{options} --keep-ptx --dump-dir '{folder}'",
            trace_finalize_hooks=lambda _, module, name: traces.append((str(module), name)),
        )
        return *traces[-1], (compiled.__ptx__ or "").rstrip("\0")


def _total_bytes(allocations: Sequence[tuple[int, int, int]], options: str) -> int | None:
    """The DSL's own total, from a kernel that makes the same allocations and stores it."""
    if not allocations:
        return 0
    cutlass = importlib.import_module("cutlass")
    cute, memory = cutlass.cute, cutlass.memory

    def allocate(total: Any) -> None:
        allocator = memory.SmemAllocator()
        for size, alignment, partition in allocations:
            allocator.allocate(size, alignment, partition=memory.SmemPartition(partition))
        total[0] = allocator.calculate_total_usage()

    def launch(total: Any) -> None:
        cute.kernel(allocate, preprocess=False)(total).launch(grid=(1, 1, 1), block=(1, 1, 1))

    total = cute.runtime.make_fake_compact_tensor(cutlass.Int32, (1,))
    ptx = _keep(cute.jit(launch, preprocess=False), [total], {}, options)[2]
    stored = re.search(r"st\.global\.[bu]32\s+\[%\w+\], (\d+);", ptx)
    return int(stored[1]) if stored else None


def _compile(
    function: Any, args: Sequence[Any], meta: Json, arguments: _Arguments
) -> tuple[Host, str]:
    """The host function's IR, and the PTX."""
    cute = importlib.import_module("cutlass.cute")
    bound = inspect.signature(function).bind_partial(*args, **meta)
    parameters = bound.signature.parameters
    for name, parameter in parameters.items():
        if name not in bound.arguments and "CUstream" in str(parameter.annotation):
            bound.arguments[name] = cute.runtime.make_fake_stream()
    bound.apply_defaults()
    for name, value in bound.arguments.items():
        if "Constexpr" not in str(parameters[name].annotation):
            bound.arguments[name] = arguments.adapt(name, value)
    options = f"{arguments.options} --generate-line-info"
    module, name, ptx = _keep(function, bound.args, bound.kwargs, options)
    return Host(module, name, arguments.values), ptx


def _parameter_sizes(ptx: str, kernel: str) -> list[int]:
    entry = re.search(rf"\.entry {re.escape(kernel)}\s*\((.*?)\)", ptx, re.DOTALL)
    if not entry:
        raise Error(f"the DSL's PTX has no kernel {kernel}")
    found = re.findall(r"\.param (?:\.align \d+ )?\.[a-z]+(\d+)[^,\[]*(?:\[(\d+)\])?", entry[1])
    return [int(bits) // 8 * int(count or 1) for bits, count in found]


def _candidates(sizes: Sequence[int], operands: Sequence[Operand]) -> list[list[Operand]]:
    """The operands that each parameter can be, since the compiler drops any that it can."""

    def earliest(sizes: Sequence[int], operands: Sequence[Operand]) -> list[int]:
        rest = iter(enumerate(operands))
        return [next((i for i, o in rest if o.fits(size)), -1) for size in sizes]

    first, last = earliest(sizes, operands), earliest(sizes[::-1], operands[::-1])[::-1]
    if -1 in first:
        return [[] for _ in sizes]
    return [
        [o for o in operands[low : len(operands) - high] if o.fits(size)]
        for size, low, high in zip(sizes, first, last, strict=True)
    ]


def _given(argument: Any, memory: Memory) -> Any:
    """The caller's argument, with each array's name turned into its place in the launch."""
    argument = {"tensor": argument} if isinstance(argument, str) else argument
    if not isinstance(argument, dict):
        return argument
    if isinstance(argument.get("at"), dict):
        return argument | {"at": {str(k): _given(v, memory) for k, v in argument["at"].items()}}
    if "tensor" not in argument:
        return argument
    name, rest = argument["tensor"], dict(argument)
    if name not in memory.arrays:
        raise Error(f"there is no array {name}, only {', '.join(memory.arrays)}")
    array = memory.arrays[name]
    address = array.address + rest.pop("byte", 0) + rest.pop("offset", 0) * array.bits // 8
    pointer, block = memory.pointer(address, name), memory.block_at(address)
    is_whole = block and block.name == name and math.prod(block.shape()) == math.prod(array.shape)
    if "box" in rest and not is_whole and not {"shape", "strides", "type"} <= rest.keys():
        raise Error(f"{name} is a view: give its tensor map a shape, strides and a type")
    return rest | pointer


def _blank(operands: Sequence[Operand], size: int) -> str:
    """The form of the argument to give."""
    kind = operands[0].type if operands else ""
    if kind.startswith("!cute_nvgpu.atom.non_exec_"):
        return '{"tensor": NAME, "shape": [...], "strides": [...], "box": [...], "swizzle": BYTES}'
    if kind.startswith(("!cute.memref<", "!cute.ptr<")) and size == 8:
        return '{"tensor": NAME, "offset": ELEMENTS}'
    if re.fullmatch(r"i\d+|b?f\d+", kind):
        dtype = f"s{8 * size}" if kind[0] == "i" else kind
        return f'{{"dtype": "{dtype}", "value": NUMBER}}'
    return f'{{"bytes": HEX_OF_{size}_BYTES}}'


def _argument(
    size: int, operands: Sequence[Operand], given: Any, memory: Memory
) -> tuple[Any, str, str]:
    """A parameter's argument, a description of it, and its form if it is yet to be given."""
    agree = operands and all(operand.argument == operands[0].argument for operand in operands)
    stated = operands[0].argument if agree else None
    if given is not None:
        if stated and "box" in stated and isinstance(given, dict) and set(given) == {"box"}:
            return stated | given, "given", ""
        return _given(given, memory), "given", ""
    if stated is None:
        kinds = " or ".join(f"the launch's value {o.index}, {o.type}" for o in operands)
        return None, f"not stated: {kinds or 'no value has its size'}", _blank(operands, size)
    return (stated, json.dumps(stated), "") if stated else ({"bytes": "00" * size}, "zeros", "")


def _ask(key: str) -> str:
    forms = {"grid": "(X, Y, Z) as the grid, in place of None", "shared": "shared=BYTES"}
    return forms.get(key, f"{key}=(X, Y, Z)")


def _whole(key: str, value: Any) -> int | list[int] | None:
    """The caller's shared bytes, or three sizes."""
    try:
        if value is None or key == "shared":
            return None if value is None else operator.index(value)
        sizes = list(map(operator.index, value if isinstance(value, Sequence) else [value]))
    except TypeError:
        raise Error(f"{key} takes integers, not {value!r}") from None
    return sizes + [1] * (3 - len(sizes))


def _complete(host: Host, ptx: str, memory: Memory, given: Json, target: str) -> Json:
    """The launch file's keys. Raises with all that is missing."""
    keys, asks = host.keys(), []
    if keys["shared"] is None and given["shared"] is None:
        is_used = ".extern .shared" in ptx
        if not is_used and "%dynamic_smem_size" not in ptx:
            keys["shared"] = 0
        elif (allocations := host.allocations(is_used)) is not None:
            keys["shared"] = _total_bytes(allocations, target)
    for key in "grid", "block", "cluster", "shared":
        value, stated = _whole(key, given[key]), keys.get(key)
        if value is not None and stated not in (None, value):
            raise Error(f"the host function launches with {key} {stated}, not {value}")
        if value is not None:
            keys[key] = value
        elif key in keys and stated is None:
            asks.append(_ask(key))

    sizes, chosen = _parameter_sizes(ptx, host.kernel), given["arguments"] or {}
    if not isinstance(chosen, Mapping) or not set(chosen) <= set(range(len(sizes))):
        raise Error(f"arguments is a dict by parameter, and the kernel has 0 to {len(sizes) - 1}")
    present, used = host.operands(lambda address: memory.pointer(address, "a kernel's argument"))
    candidates = _candidates(sizes, used if len(sizes) < len(present) else present)
    keys["arguments"], rows, blanks = [], [], []
    for i, (size, operands) in enumerate(zip(sizes, candidates, strict=True)):
        argument, text, blank = _argument(size, operands, chosen.get(i), memory)
        keys["arguments"].append(argument)
        rows.append(f"{i} ({size} bytes): {text}")
        blanks += [f"{i}: {blank}"] if blank else []
    if blanks:
        asks.append(f"arguments={{{', '.join(blanks)}}}")
    if asks:
        lines = "\n  ".join(["the DSL does not state all of this launch. Add", *asks])
        raise Error(lines + "\n  ".join(["\nThe kernel's parameters in the PTX are", *rows]))
    return keys | {"kernel": host.kernel}


def make_launch(
    function: Any,
    grid: Any,
    args: Sequence[Any],
    meta: Json,
    arch: str,
    others: Mapping[str, object],
) -> Launch:
    given = {key: meta.pop(key, None) for key in ("block", "cluster", "shared", "arguments")}
    target = f"--gpu-arch {target_of(arch)[1]}"
    arguments = _Arguments(f"{meta.pop('options', '')} {target}")
    host, ptx = _compile(function, args, meta, arguments)
    memory = Memory(arguments.arrays, others)
    for name, address in arguments.pointers.items():
        if address:
            memory.pointer(address, name)
    return Launch(ptx, memory, _complete(host, ptx, memory, given | {"grid": grid}, target))
