"""The statements of the CuTe DSL's printed IR, and the values that follow from its constants.

A value is None unless it is certain.
"""

import math
import operator
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ._cli import Error

NAME = r"%[\w.$-]+(?:#\d+)?"
# Their result starts where their first operand does.
VIEWS = re.compile(
    r"cute\.(get_iter|recast_iter|make_view|(logical|zipped|tiled|flat)_divide|composition"
    r"|group_modes|select|coalesce)"
)
_FLOAT_FORMATS = {"f16": "<e", "f32": "<f", "f64": "<d"}
_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def _table(rows: dict[str, Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    return {name: function for names, function in rows.items() for name in names.split()}


_ARITHMETIC = _table(
    {
        "addi addf tuple_add": operator.add,
        "subi subf tuple_sub": operator.sub,
        "muli mulf tuple_mul": operator.mul,
        "divf": operator.truediv,
        "negf": operator.neg,
        "extsi trunci extf truncf": operator.pos,
    }
)
# With a negative operand, these depend on a signedness or on a rule for rounding.
_NATURAL_ARITHMETIC = _table(
    {
        "floordivsi divsi divui tuple_div": operator.floordiv,
        "remsi remui tuple_mod": operator.mod,
        "ceildivsi ceil_div": lambda a, b: -(-a // b),
        "minsi minui": min,
        "maxsi maxui": max,
        "andi": operator.and_,
        "ori": operator.or_,
        "xori": operator.xor,
        "shli": lambda a, b: a << b if b < 32 else None,
        "shrsi shrui": lambda a, b: a >> b if b < 32 else None,
        "extui": operator.pos,
        "sitofp uitofp": lambda a: float(a) if a < 2**53 else None,
    }
)


@dataclass(frozen=True)
class Address:
    """In this process's memory."""

    value: int


@dataclass
class Op:
    indent: int
    results: list[str]
    name: str
    operands: list[str]
    text: str  # what follows the name


def read_ops(text: str) -> list[Op]:
    """One for each line. A line that closes a region has no name."""

    def results(names: str) -> list[str]:
        several = re.fullmatch(r"(.*):(\d+)", names)
        if several:
            return [f"{several[1]}#{i}" for i in range(int(several[2]))]
        return re.findall(NAME, names)

    lines = re.findall(r'^( *)(?:(%[^=\n]*) = )?"?([\w.]*)(.*)', text, re.MULTILINE)
    return [Op(len(a), results(b), name, re.findall(NAME, c), c) for a, b, name, c in lines]


def bits_of(kind: str) -> int:
    found = re.match(r"(?:[su]?i|[bt]?f)(\d+)", kind)
    return int(found[1]) if found else 0


def as_type(kind: str, value: Any) -> Any:
    """A number as the type holds it. Integers are signed, but for i1."""
    if isinstance(value, int) and re.fullmatch(r"i\d+", kind):
        half = 2 ** (bits_of(kind) - 1)
        return value % 2 if kind == "i1" else (value + half) % (2 * half) - half
    if isinstance(value, int | float) and (code := _FLOAT_FORMATS.get(kind)):
        try:
            return struct.unpack(code, struct.pack(code, value))[0]
        except OverflowError:
            return None
    return value


def _calculate(name: str, operands: Sequence[Any]) -> Any:
    if not all(isinstance(operand, int | float) for operand in operands):
        return None
    function = _ARITHMETIC.get(name) or (min(operands) >= 0 and _NATURAL_ARITHMETIC.get(name))
    try:
        return function(*operands) if function else None
    except ZeroDivisionError:
        return None


def _arith(name: str, text: str, operands: Sequence[Any]) -> Any:
    word, kind = text.split()[0].rstrip(","), text.split()[-1]
    if name == "constant" and re.fullmatch(r"-?\d+|true|false", word):
        return int({"true": "1", "false": "0"}.get(word, word))
    if name == "constant":
        return as_type(kind, float(word)) if re.fullmatch(r"-?\d+\.[\deE+-]*", word) else None
    if name == "select" and isinstance(operands[0], int):
        return operands[1] if operands[0] else operands[2]
    if name == "cmpi" and all(isinstance(operand, int) for operand in operands):
        is_sure = word in ("eq", "ne") or (kind != "i1" and (word[0] == "s" or min(operands) >= 0))
        return int(_COMPARISONS[word[-2:]](*operands)) if is_sure else None
    # A signed true is -1, and fast math leaves the rounding open.
    if re.search(r"fastmath|\bbf16", text) or (re.search(r"\bi1\b", text) and "si" in name):
        return None
    is_scalar = kind[0] == "i" or kind in _FLOAT_FORMATS
    return as_type(kind, _calculate(name, operands)) if is_scalar else None


def _tuple(name: str, text: str, operands: Sequence[Any]) -> list[Any]:
    """The results of a statement on integers or flat tuples of them, as cute.ceil_div makes."""
    items = [operand if isinstance(operand, tuple) else (operand,) for operand in operands]
    if name in ("make_int_tuple", "make_shape", "make_tile"):
        modes = re.findall(r'"[(\[]?([^"()\[\]]*)[)\]]?">$', text)
        extents = [re.sub(r"\{.*?\}|:[01]$", "", mode) for mode in re.split("[,;]", "".join(modes))]
        given = [item for part in items for item in part]
        if extents.count("?") != len(given) or not all(re.fullmatch(r"\?|\d+", e) for e in extents):
            return []
        return [tuple(given.pop(0) if extent == "?" else int(extent) for extent in extents)]
    if None in operands or not items or len(set(map(len, items))) > 1:
        return []
    if name == "get_leaves" or (name == "get_scalars" and len(items[0]) == 1):
        return list(items[0])
    if name == "size" and re.match(rf"\({NAME}\)( <\{{mode = \[\d\]\}}>)? :", text):
        chosen = [items[0][int(mode)] for mode in re.findall(r"mode = \[(\d)\]", text)] or items[0]
        values = [None if None in chosen else math.prod(chosen)]
    else:
        values = [_calculate(name, column) for column in zip(*items, strict=True)]
    # Such an integer has 32 bits or more.
    return [tuple(value if value is not None and abs(value) < 2**31 else None for value in values)]


def _results(op: Op, operands: Sequence[Any]) -> list[Any]:
    dialect, _, name = op.name.partition(".")
    if dialect == "arith":
        return [_arith(name, op.text, operands)]
    if not operands or not isinstance(operands[0], Address):
        return _tuple(name, op.text, operands) if dialect == "cute" else []
    step = re.search(r"ptr<(\w+),.*int_tuple<", op.text) if op.name == "cute.add_offset" else None
    if step and bits_of(step[1]) >= 8:
        constant = re.findall(r'int_tuple<"\(?(-?\d+)\)?">', op.text)
        offset = (int(constant[0]),) if constant else operands[1]
        offset = offset[0] if isinstance(offset, tuple) and len(offset) == 1 else offset
        if isinstance(offset, int):
            return [Address(operands[0].value + offset * bits_of(step[1]) // 8)]
    return [operands[0]] if VIEWS.fullmatch(op.name) else []


def follow(ops: Sequence[Op], values: dict[str, Any]) -> Iterator[Op]:
    """Gives the statements that are sure to be reached, and adds their results to `values`."""
    starts = [i for i, op in enumerate(ops) if op.indent == ops[0].indent and op.name]
    for start, end in zip(starts, [*starts[1:], len(ops)], strict=True):
        op, inner = ops[start], ops[start + 1 : end]
        operands = [values.get(name) for name in op.operands]
        if op.name == "scf.if" and isinstance(operands[0], int):
            close = next(i for i, line in enumerate(inner) if line.indent == op.indent)
            branch = inner[:close] if operands[0] else inner[close + 1 : -1]
            yield from follow(branch, values) if branch else ()
            results = [values.get(name) for name in branch[-1].operands] if op.results else []
        elif any(line.name.startswith("cuda.launch") for line in inner):
            raise Error(
                "the host function launches in a loop, or in a branch on a value that is not "
                "stated: make that a constexpr"
            )
        else:
            results = _results(op, operands)
        # One that is unknown is set too, since an earlier region may have used its name.
        results = results if len(results) == len(op.results) else [None] * len(op.results)
        values.update(zip(op.results, results, strict=True))
        yield op
