"""The launch that Triton would make, for a kernel of Triton or Gluon."""

import contextlib
import importlib
import operator
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ._arrays import as_tensor, find_array, type_name
from ._cli import Error, Json
from ._launch import MAP_TYPES, Launch, Memory, target_of

_driver_lock = threading.Lock()


class _Driver:
    """All that Triton asks of a GPU in order to compile."""

    def __init__(self, capability: int) -> None:
        self.capability = capability

    def get_current_device(self) -> str:
        return f"tilescope-sm{self.capability}"  # a key in the kernel's cache, and no real GPU's

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_current_target(self) -> Any:
        compiler = importlib.import_module("triton.backends.compiler")
        return compiler.GPUTarget("cuda", self.capability, 32)


@contextlib.contextmanager
def _targeting(capability: int) -> Iterator[None]:
    driver = importlib.import_module("triton.runtime").driver
    with _driver_lock:
        before = dict(vars(driver))  # reset_active() would look for a GPU
        driver.set_active(_Driver(capability))
        try:
            yield
        finally:
            vars(driver).update(before)


def _disputed(config: Any, meta: Json) -> list[str]:
    return [name for name, value in config.all_kwargs().items() if meta.get(name, value) != value]


def _choose_config(tuner: Any, named: Json, meta: Json, wanted: Any) -> Any:
    if hasattr(wanted, "all_kwargs"):
        return wanted
    if wanted is not None:
        if not isinstance(wanted, int) or not 0 <= wanted < len(tuner.configs):
            raise Error(f"config is a triton.Config, or a number below {len(tuner.configs)}")
        return tuner.configs[wanted]
    tuner.nargs = named
    try:
        configs = tuner.prune_configs(meta) if len(tuner.configs) > 1 else tuner.configs
    finally:
        tuner.nargs = None
    configs = [item for item in configs if not _disputed(item, meta)]
    if not configs:
        raise Error("no configuration has those values: give config=triton.Config(...)")
    if len(configs) == 1:
        return configs[0]
    rows = [f"\n  config={i}: {item}" for i, item in enumerate(tuner.configs) if item in configs]
    raise Error(
        f"{tuner.base_fn.__name__} is autotuned, and only a GPU can time its configurations: "
        f"choose one{''.join(rows[:20])}" + "\n  …" * (len(rows) > 20)
    )


def _unwrap(function: Any, arguments: Sequence[Any], meta: Json, config: Any) -> Any:
    """The function inside its heuristics and its autotuner. Adds their values to `meta`."""
    is_tuned = False
    while not hasattr(function, "params"):
        named = dict(zip(getattr(function, "arg_names", ()), arguments, strict=False))
        if hasattr(function, "configs"):
            chosen, is_tuned = _choose_config(function, named, meta, config), True
            if names := _disputed(chosen, meta):
                raise Error(f"that configuration has another value for {', '.join(names)}")
            meta.update(chosen.all_kwargs())
            if chosen.pre_hook:
                chosen.pre_hook(named | meta)
        elif hasattr(function, "values"):
            for name, heuristic in function.values.items():
                meta[name] = heuristic(named | meta)
        else:
            raise Error(f"a {type(function).__name__} is not compiled; is TRITON_INTERPRET set?")
        function = function.fn
    if config is not None and not is_tuned:
        raise Error(f"{function.__name__} is not autotuned, and so takes no config")
    return function


def _adapt(value: Any) -> Any:
    if isinstance(value, tuple):
        items = [_adapt(item) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if hasattr(value, "__array_interface__"):
        return as_tensor(value) if find_array(value) else value.item()
    return value


def _flatten(name: str, kind: Any, value: Any) -> Iterator[tuple[str, str, Any]]:
    """The name, the type and the value of each argument that is passed at run time."""
    if isinstance(kind, tuple):
        for key, item, part in zip(getattr(value, "_fields", range(len(kind))), kind, value):  # noqa: B905
            yield from _flatten(f"{name}.{key}", item, part)
    elif kind != "constexpr":
        yield name, kind, value


def _tensor_of(value: Any) -> Any:
    """Of a descriptor, or of triton.reinterpret()."""
    while not find_array(value) and hasattr(value, "base"):
        value = value.base
    return value


def _descriptor(name: str, value: Any, pointer: Json, chosen: Json | None) -> list[Any]:
    shape, strides = list(map(int, value.shape)), list(map(int, value.strides))
    fills_nan = getattr(value, "padding", "zero") == "nan"
    rounds = getattr(value, "round_f32_to_tf32", False)
    if not chosen:  # the target has no TMA
        switches = [int(fills_nan)] * hasattr(value, "padding")
        switches += [int(rounds)] * hasattr(value, "round_f32_to_tf32")
        return [pointer, *shape, *strides, *switches, *shape, *strides]
    if chosen.get("is_im2col"):
        raise Error(f"{name} is an im2col descriptor, which is not modelled")
    packed = 2 if chosen["fp4_padded"] else 1  # the map then counts halves of bytes
    tensor_map = pointer | {
        "type": "tf32" if rounds else MAP_TYPES[chosen["elem_type"]],
        "shape": [*shape[:-1], shape[-1] * packed],
        "strides": [*(stride * packed for stride in strides[:-1]), strides[-1]],
        "box": list(chosen["block_size"]),
        "swizzle": (0, 32, 64, 128, 128)[chosen["swizzle"]],
        "swizzle_atom": 32 if chosen["swizzle"] == 4 else 16,
        "fill": "nan" if fills_nan else "zero",
    }
    return [tensor_map, *shape, *strides]


def _scalar(kind: str, value: Any) -> Json:
    dtype = "u8" if kind in ("i1", "u1") else type_name(kind)
    return {"dtype": dtype, "value": str(int(value) if dtype[0] in "su" else float(value))}


def _grid(grid: Any, named: Json) -> list[int]:
    grid = grid(named) if callable(grid) else grid
    try:
        sizes = [operator.index(size) for size in grid]
    except TypeError:
        sizes = []
    if not 1 <= len(sizes) <= 3 or min(sizes) < 1:
        raise Error(
            f"the grid is a tuple of 1 to 3 positive integers, or a function for one, not {grid!r}"
        )
    return sizes + [1] * (3 - len(sizes))


def make_launch(
    function: Any,
    grid: Any,
    arguments: Sequence[Any],
    meta: Json,
    arch: str,
    config: Any,
    others: Mapping[str, object],
) -> Launch:
    with _targeting(target_of(arch)[0]):
        function = _unwrap(function, arguments, meta, config)
        arguments = [_adapt(value) for value in arguments]
        meta = {name: _adapt(value) for name, value in meta.items()}
        bound = function.signature.bind(
            *arguments, **{name: meta[name] for name in function.arg_names if name in meta}
        )
        bound.apply_defaults()
        sizes = _grid(grid, dict(bound.arguments))
        compiled = function.warmup(*arguments, grid=sizes, **meta)
    facts = compiled.metadata
    passed = [
        item
        for name, kind in compiled.src.signature.items()
        for item in _flatten(name, kind, bound.arguments[name])
    ]
    tensors = {name: _tensor_of(v) for name, kind, v in passed if kind.startswith(("*", "tensor"))}
    memory = Memory(tensors, others)
    maps = iter(getattr(facts, "tensordesc_meta", None) or ())
    values: list[Any] = []
    for name, kind, value in passed:
        if name not in tensors:
            is_address = kind in ("i64", "u64") and others and memory.block_at(value)
            values.append(memory.pointer(value, name) if is_address else _scalar(kind, value))
            continue
        if name in memory.empty:
            values.append(0)
            continue
        pointer = memory.pointer(memory.arrays[name].address, name)
        values += (
            [pointer] if kind[0] == "*" else _descriptor(name, value, pointer, next(maps, None))
        )

    cluster = list(getattr(facts, "cluster_dims", (facts.num_ctas, 1, 1)))
    sizes = [programs * ctas for programs, ctas in zip(sizes, cluster, strict=True)]
    scratch = {}
    for name in ("global_scratch", "profile_scratch"):
        size = getattr(facts, f"{name}_size", None)
        if size:
            scratch[name] = {"dtype": "u8", "shape": [sizes[0] * sizes[1] * sizes[2], size]}
        if size is not None:
            values.append(name if size else 0)
    keys = {"kernel": facts.name, "grid": sizes, "block": [32 * facts.num_warps, 1, 1]}
    keys |= {"cluster": cluster, "shared": facts.shared, "tensors": scratch, "arguments": values}
    return Launch(compiled.asm["ptx"], memory, keys)
