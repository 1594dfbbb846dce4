"""What the printed IR of a CuTe DSL host function states about its launch.

Nothing is run. A value is None unless constants and arguments settle it, or a type spells it out.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ._cli import Error, Json
from ._dsl_values import NAME, VIEWS, Address, as_type, bits_of, follow, read_ops

MAP_BYTES = 128
_STATIC = r"layout|composed_layout|coord_tensor|shape|stride|coord|tile|int_tuple|swizzle"
# They have no effect but their results.
_PURE = re.compile(
    VIEWS.pattern + r"|arith\.\w+|cute\.(get\w*|size|slice|local_tile|add_offset"
    r"|deref_arith_tuple_iter|make_(shape|stride|coord|layout|int_tuple))"
)
_FORMATS = {name.upper(): name for name in ("u8", "u16", "u32", "s32", "u64", "s64")} | {
    f"{name.upper()}_RN": name for name in ("f16", "bf16", "f32", "tf32", "f64")
}
_ALLOCATION = re.compile(r'partition_id = (\d).*<i8, smem, (?:align<(\d+)>, )?"(\d+):[01]">')
_SWIZZLES = {"1,4,3": (32, 16), "2,4,3": (64, 16), "3,4,3": (128, 16), "2,5,2": (128, 32)}


@dataclass
class Operand:
    """What the launch gives a kernel's parameter."""

    type: str
    size: int | None = None  # in bytes, where the type tells
    argument: Json | None = None  # of a launch file; {} is a struct of zeros
    index: int = 0  # among the launch's operands

    def fits(self, size: int) -> bool:
        is_small = re.match(r"!cute\.(fast_divmod|tiled_mma)", self.type)  # than a tensor map
        return size == self.size if self.size else size < MAP_BYTES or not is_small


def _split(text: str) -> list[str]:
    """At the commas that no bracket encloses."""
    parts, depth = [""], 0
    for token in re.findall(r'"[^"]*"|->|.', text):
        depth += (token in "<([{") - (token in ">)]}")
        if token == "," and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


def _leaves(kind: str) -> list[tuple[str, str]]:
    """The extents and strides of a type's layout."""
    shape, _, stride = re.findall(r'"([^"]*)"', kind)[-1].partition(":")
    return list(zip(re.findall(r"[^(),]+", shape), re.findall(r"[^(),]+", stride), strict=False))


def _scalar(kind: str, value: Any) -> Json | None:
    bits = max(bits_of(kind), 8)
    if re.fullmatch(r"i(1|8|16|32|64)", kind) and isinstance(value, int):
        return {"dtype": f"u{bits}", "value": hex(bool(value) if kind == "i1" else value % 2**bits)}
    if kind in ("f16", "bf16", "f32", "f64") and isinstance(value, int | float):
        return {"dtype": kind, "value": float(value) if math.isfinite(value) else str(value)}
    return None


def _bind(parameters: dict[str, str], values: Sequence[object]) -> dict[str, Any]:
    """The value of every parameter, or of none if they do not pair up."""

    def fits(kind: str, value: object) -> bool:
        if isinstance(value, Address):
            return kind.startswith(("!cute.memref<", "!cute.ptr<"))
        return kind == "!cuda.stream" if value is None else bits_of(kind) > 0

    if len(values) != len(parameters) or not all(map(fits, parameters.values(), values)):
        return {}
    return dict(zip(parameters, map(as_type, parameters.values(), values), strict=True))


def _part(box: list[int], parts: int) -> list[int] | None:
    """What one CTA of a multicast copies. Each fills a run of the tile, so outer axes are cut."""
    part = []
    for size in box:
        cuts = min(size, parts)
        if size % cuts or parts % cuts:
            return None
        part.append(size // cuts)
        parts //= cuts
    return part if parts == 1 else None


class Host:
    """A host function that launches one kernel."""

    def __init__(self, module: str, name: str, arguments: Sequence[object]) -> None:
        """Each argument is an Address, a number, or None for a stream."""
        self._aliases = dict(re.findall(r"^(![\w.]+) = (.*)", module, re.MULTILINE))
        self._module = module
        parameters, body = self._function(name)
        ops, values = read_ops(self._expand(body)), _bind(parameters, arguments)
        for op in ops:
            if re.fullmatch(r"\w+\.call|cf\.\w*br|cuda\.(?!cast|launch_|return_if).*", op.name):
                raise Error(f"the host function does more than launch a kernel: it has {op.name}")
        reached, launches = [], []
        for op in follow(ops, values):
            reached.append(op)
            if op.name == "cuda.launch_ex":  # a later region may use the same names again
                launches.append((op, list(reached), dict(values)))
        if len(launches) != 1:
            raise Error(f"the host function launches {len(launches)} kernels, and not one")
        self._launch, before, self._values = launches[0]
        self._makers = {result: op for op in before for result in op.results}
        self._settings = [op for op in before if op.name.startswith("cuda.launch_cfg.")]
        self.kernel: str = re.findall(r'::@"?([\w$.]+)', self._launch.text)[0]

    def _function(self, name: str) -> tuple[dict[str, str], str]:
        """Its parameters' types, and its body."""
        pattern = rf'^( +)[\w. ]+ @"?{re.escape(name)}"?\((.*?)\)(?: ->| attributes).*\n'
        start = re.search(pattern, self._module, re.MULTILINE)
        if not start:
            raise Error("this version of the CuTe DSL prints IR that Tilescope cannot read")
        body = self._module[start.end() : self._module.index(f"\n{start[1]}}}", start.end() - 1)]
        pairs = [self._expand(parameter).split(": ", 1) for parameter in _split(start[2])]
        return {name: re.sub(r" \{[^{}]*\}$", "", kind) for name, kind in pairs}, body

    def _expand(self, text: str) -> str:
        def alias(found: re.Match[str]) -> str:
            return self._expand(self._aliases[found[0]]) if found[0] in self._aliases else found[0]

        return re.sub(r"![\w.]+", alias, text)

    def keys(self) -> Json:
        """The launch file's grid, block, cluster and shared. One that is not stated is None."""

        def sizes(names: Sequence[str]) -> list[int] | None:
            values: list[Any] = list(map(self._values.get, names))
            return [int(v) for v in values] if all(isinstance(v, int) for v in values) else None

        keys: Json = dict.fromkeys(("grid", "block", "shared"))
        for op in self._settings:
            if op.name.endswith(".create"):
                for key, names in re.findall(r"(grid|block)Dim = \((.*?)\)", op.text):
                    keys[key] = sizes(names.split(", "))
                if shared := sizes(re.findall(rf"dynamicSmemBytes = ({NAME})", op.text)):
                    keys["shared"] = shared[0]
            elif "cluster" in op.name:  # with a second, the GPU chooses
                is_only = op.name.endswith(".cluster_dim") and "cluster" not in keys
                keys["cluster"] = sizes(op.operands[1:]) if is_only else None
        return keys

    def allocations(self, is_used: bool) -> list[tuple[int, int, int]] | None:
        """The bytes, alignment and partition of each allocation, if the launch takes their total.

        The compiler drops a branch that is never taken. So those in a branch count only if they
        are all in one, and the PTX, which `is_used` tells, has dynamic shared memory.
        """
        total = re.findall(rf"dynamicSmemBytes = ({NAME})", self._settings[0].text)
        maker = self._makers.get("".join(total))
        if not maker or maker.name != "cute.kernel_smem_size" or self.kernel not in maker.text:
            return None
        ops = read_ops(self._function(self.kernel)[1])
        found, regions, around = [], set(), list[int]()
        for line, op in enumerate(ops):
            around = [*(i for i in around if ops[i].indent < op.indent), line]
            if "alloc" not in op.name or not op.results or op.name.endswith("alloc_smem"):  # static
                continue
            if ", smem" in (text := self._expand(op.text)):
                found.append(_ALLOCATION.search(text))
                regions.add(tuple(around[:-1]))
        outer = [ops[i] for region in regions for i in region]
        if (
            not all(found)
            or len(regions) > 1
            or any(op.name.endswith(".call") for op in ops)
            or any(op.name != "scf.if" and op.text != "} else {" for op in outer)
            or (outer and (not is_used or any(op.name.endswith("get_dyn_smem") for op in ops)))
        ):
            return None
        return [(int(item[3]), int(item[2] or 1), int(item[1])) for item in found if item]

    def _state(self, name: str) -> list[object]:
        """The values that an atom carries to the kernel."""
        op = self._makers.get(name)
        if op and re.fullmatch(r"cute\.make_(atom|tiled_mma|tiled_copy)|vector\.from_\w+", op.name):
            return [value for operand in op.operands for value in self._state(operand)]
        return [self._values.get(name)]

    def _tensor_map(self, name: str, pointer: Callable[[int], Json]) -> Json | None:
        """For a plain tiled map, each of whose axes is one mode of its tensor."""
        op = self._makers.get(name)
        found = op and re.fullmatch(r"\([^()]*\)(?: <\{(.*)\}>)? : \((.*)\) -> \((.*)\)", op.text)
        if not op or not found or not re.search(r"_tiled_tma_(load|store|reduce)$", op.name):
            return None
        (tensor, tile, *_), (atom, coordinates) = _split(found[2]), _split(found[3])
        start = self._values.get(op.operands[0])
        stated = re.search(r'tma_gbasis = <"([\d,()]+):[^"]*">, tma_format = (\w+)>$', atom)
        element = re.match(r'!cute\.memref<(\w+), \w+, (align<\d+>, )?"[-\d(),:]+">', tensor)
        swizzle = re.match(r'!cute\.(?:composed_)?layout<"(?:S<([\d,]+)> o 0 o )?[\d(),:]+">', tile)
        if not (stated and element and swizzle and isinstance(start, Address)):
            return None
        dtype, pattern = _FORMATS.get(stated[2], ""), swizzle[1] or "0,"
        if (
            re.search(r"gather|scatter", atom)
            or set(re.findall(r"(\w+) =", found[1] or "")) - {"kind", "num_multicast", "tma_format"}
            or re.findall(r"\d+", dtype) != [str(bits_of(element[1]))]
            or not (pattern.startswith("0,") or pattern in _SWIZZLES)
        ):
            return None
        # The tensor of coordinates says which axis of the map each mode is.
        box, modes, axes = re.findall(r"\d+", stated[1]), _leaves(tensor), _leaves(coordinates)
        if re.search(r".\([^)]*,", stated[1]) or [size for size, _ in modes] != [
            size for size, _ in axes
        ]:
            return None
        pairs = sorted((a, m) for (_, a), m in zip(axes, modes, strict=True) if m[0] != "1")
        if [axis for axis, _ in pairs] != [f"1@{i}" for i in range(len(box))]:
            return None
        width, unit = _SWIZZLES.get(pattern, (0, 16))
        parts = int([*re.findall(r"num_multicast = (\d+)", op.text), "1"][0])
        if not (part := _part(list(map(int, box[::-1])), parts)):
            return None
        return pointer(start.value) | {
            "type": dtype,
            "shape": [int(size) for _, (size, _) in pairs[::-1]],
            "strides": [int(stride) for _, (_, stride) in pairs[::-1]],
            "swizzle": width,
            "swizzle_atom": unit,
            "box": part,
        }

    def _operand(self, name: str, kind: str, pointer: Callable[[int], Json]) -> Operand | None:
        """None if its type is all there is to it."""
        value, is_static = self._values.get(name), "?" not in kind
        if is_static and re.match(rf"!cute\.({_STATIC})<", kind):
            return None
        if is_static and kind.startswith(("!cute.memref<", "!cute.ptr<")):
            if not isinstance(value, Address):
                return Operand(kind, 8)
            return Operand(kind, 8, pointer(value.value) if value.value else _scalar("i64", 0))
        if bits_of(kind):
            return Operand(kind, -(-bits_of(kind) // 8), _scalar(kind, value))
        if kind.startswith("!cute_nvgpu.atom.non_exec_"):
            return Operand(kind, MAP_BYTES, self._tensor_map(name, pointer))
        if is_static and re.match(r"!cute\.tiled_|!cute_nvgpu\.", kind):
            state = self._state(name)
            if all(item == 0 for item in state):  # however its fields are laid out
                return Operand(kind, None, {}) if state else None
        return Operand(kind)

    def operands(self, pointer: Callable[[int], Json]) -> tuple[list[Operand], list[Operand]]:
        """Those that have a value at run time, and those of them that the kernel may use."""
        parameters, body = self._function(self.kernel)
        used: set[str] = set()
        for op in reversed(read_ops(body)):
            if not op.results or not _PURE.fullmatch(op.name) or used.intersection(op.results):
                used.update(op.operands)
        pairs = zip(self._launch.operands[1:], parameters.items(), strict=True)
        present = {
            inner: replace(operand, index=index)
            for index, (outer, (inner, kind)) in enumerate(pairs)
            if (operand := self._operand(outer, kind, pointer))
        }
        return list(present.values()), [present[name] for name in present if name in used]
