"""A Python function of indices, as a formula."""

import ast
import inspect
import itertools
import math
import operator
import random
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ._cli import Error

MOST_OPERATIONS = 400
MOST_PATHS = 64
LONGEST_TITLE = 120
MOST_LISTED = 1 << 13

_ARITHMETIC = {
    "add": ast.Add,
    "sub": ast.Sub,
    "mul": ast.Mult,
    "floordiv": ast.FloorDiv,
    "mod": ast.Mod,
    "lshift": ast.LShift,
    "rshift": ast.RShift,
    "and": ast.BitAnd,
    "or": ast.BitOr,
    "xor": ast.BitXor,
}
_COMPARISONS = {
    "eq": ast.Eq,
    "ne": ast.NotEq,
    "lt": ast.Lt,
    "le": ast.LtE,
    "gt": ast.Gt,
    "ge": ast.GtE,
}


class _Path(threading.local):
    """The branches of the call that is being traced: each test, and the way that it goes."""

    tests: list["_Index"]
    turns: list[bool]


_path = _Path()


class _Index:
    """Records the arithmetic and the tests that are done on it. Anything else raises."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, node: ast.expr, operations: int = 0) -> None:
        if operations > MOST_OPERATIONS:
            raise OverflowError
        self.node, self.operations = node, operations

    @staticmethod
    def of(value: Any) -> "_Index":
        if isinstance(value, _Index):
            return value
        return _Index(ast.parse(str(int(operator.index(value))), mode="eval").body)

    def combine(self, sign: ast.operator, other: "_Index") -> "_Index":
        return _Index(
            ast.BinOp(self.node, sign, other.node), self.operations + other.operations + 1
        )

    def compare(self, sign: ast.cmpop, other: "_Index") -> "_Index":
        return _Index(
            ast.Compare(self.node, [sign], [other.node]), self.operations + other.operations + 1
        )

    def choose(self, yes: "_Index", no: "_Index") -> "_Index":
        operations = self.operations + yes.operations + no.operations + 1
        return _Index(ast.IfExp(self.node, yes.node, no.node), operations)

    def __neg__(self) -> "_Index":
        return _Index(ast.UnaryOp(ast.USub(), self.node), self.operations + 1)

    def __invert__(self) -> "_Index":
        return _Index.of(-1).combine(ast.Sub(), self)

    def __abs__(self) -> "_Index":
        return self.compare(ast.Lt(), _Index.of(0)).choose(-self, self)

    def __divmod__(self, other: Any) -> tuple["_Index", ...]:
        return tuple(self.combine(sign, _Index.of(other)) for sign in (ast.FloorDiv(), ast.Mod()))

    def __bool__(self) -> bool:
        if len(_path.tests) == MOST_PATHS:
            raise OverflowError
        _path.tests.append(self)
        if len(_path.turns) < len(_path.tests):
            _path.turns.append(True)
        return _path.turns[len(_path.tests) - 1]


def _add_operator(name: str, sign: ast.operator) -> None:
    setattr(_Index, f"__{name}__", lambda a, b: a.combine(sign, _Index.of(b)))
    setattr(_Index, f"__r{name}__", lambda b, a: _Index.of(a).combine(sign, b))


def _add_comparison(name: str, sign: ast.cmpop) -> None:
    setattr(_Index, f"__{name}__", lambda a, b: a.compare(sign, _Index.of(b)))


for _name, _sign in _ARITHMETIC.items():
    _add_operator(_name, _sign())
for _name, _relation in _COMPARISONS.items():
    _add_comparison(_name, _relation())


def _call(function: Callable[..., Any], point: Sequence[int]) -> tuple[int, ...]:
    result = function(*point)
    try:
        parts = result if isinstance(result, tuple | list) else [result]
        return tuple(int(operator.index(part)) for part in parts)
    except TypeError:
        raise Error(f"at {tuple(point)} the function gives {result!r}, not integers") from None


def _follow(call: Callable[[], Any], turns: list[bool]) -> list[_Index]:
    """The results of all the paths that start with those turns, as conditional expressions."""
    _path.tests, _path.turns = [], list(turns)
    tests, taken = _path.tests, _path.turns
    result = call()
    parts = [_Index.of(part) for part in (result if isinstance(result, tuple | list) else [result])]
    for depth in reversed(range(len(turns), len(tests))):
        others = _follow(call, [*taken[:depth], False])
        parts = [tests[depth].choose(*pair) for pair in zip(parts, others, strict=True)]
    return parts


def _samples(shape: Sequence[int]) -> Iterable[Sequence[int]]:
    if math.prod(shape) <= MOST_LISTED:
        return itertools.product(*map(range, shape))
    draw = random.Random(0)
    columns = ([0, size - 1, *draw.choices(range(size), k=MOST_LISTED)] for size in shape)
    return zip(*columns, strict=True)


def _trace(
    function: Callable[..., Any], names: list[str], shape: Sequence[int]
) -> list[str] | None:
    """The arithmetic that the function does, or None if it does more, such as indexing a list."""
    paths = iter(range(MOST_PATHS))

    def call() -> Any:
        next(paths)
        return function(*(_Index(ast.Name(name)) for name in names))

    try:
        texts = [ast.unparse(part.node) for part in _follow(call, [])]
        # A function can tell that it was not given integers, and take another path.
        traced = eval(f"lambda {', '.join(names)}: ({', '.join(texts)},)")
        agrees = all(_call(function, point) == traced(*point) for point in _samples(shape))
    except Exception:  # if the mistake is the function's own, it comes again with integers
        return None
    return texts if agrees else None


def _choose(values: list[int], first: int) -> str:
    """A conditional expression that gives values[n - first]."""
    if len(set(values)) == 1:
        return str(values[0])
    half = len(values) // 2
    low, high = _choose(values[:half], first), _choose(values[half:], first + half)
    return f"({low} if n<{first + half} else {high})"


def _list_values(function: Callable[..., Any], names: list[str], shape: Sequence[int]) -> str:
    if math.prod(shape) > MOST_LISTED:
        _call(function, [0] * len(shape))  # a mistake of its own is the better message
        raise Error(
            f"this is not plain arithmetic, so its elements are listed: it may have {MOST_LISTED}, "
            f"not {math.prod(shape)}"
        )
    results = [_call(function, point) for point in itertools.product(*map(range, shape))]
    if len(set(map(len, results))) > 1:
        raise Error("the function gives an offset at some indices, and a pair at others")
    index = " + ".join(f"{name}*{math.prod(shape[i + 1 :])}" for i, name in enumerate(names))
    choices = [_choose(list(values), 0) for values in zip(*results, strict=True)]
    return f"    n = {index}\n    return {', '.join(choices)}"


def describe_function(function: Callable[..., Any], shape: Sequence[int]) -> tuple[str, str]:
    """The formula, and a title for it."""
    try:
        names = list(inspect.signature(function).bind(*shape).arguments)
    except TypeError as error:
        raise Error(f"the function does not take {len(shape)} indices: {error}") from None
    except ValueError:
        names = []
    # `o` composes layouts, `_1` is a number, and the others are used below.
    if len(names) != len(shape) or not all(
        re.fullmatch(r"(?![ofn]$)[A-Za-z]\w*", name, re.ASCII) for name in names
    ):
        names = [f"i{axis}" for axis in range(len(shape))]
    if not shape or min(shape) < 1:
        raise Error(f"{tuple(shape)} is no shape: each index needs an extent of 1 or more")
    axes = ", ".join(f"{name}:{size}" for name, size in zip(names, shape, strict=True))
    texts = _trace(function, names, shape)
    if texts and math.prod(shape) <= MOST_LISTED and re.search(r"\d{10}", "".join(texts)):
        texts = None  # a hash, whose products may need more than 64 bits
    indices = ", ".join(names)
    if texts:
        title = f"({axes}) -> " + (texts[0] if len(texts) == 1 else f"({', '.join(texts)})")
        # With nothing negative, C and Python agree, and the text need not say which it is.
        if not re.search("[-=]|(?<![<>])[<>](?![<>])", "".join(texts)):
            return title, title
    if not texts or len(title) > LONGEST_TITLE:
        title = f"{getattr(function, '__name__', 'f').replace('<lambda>', 'f')}({indices})"
    body = f"    return {', '.join(texts)}" if texts else _list_values(function, names, shape)
    return f"def f({indices}):\n{body}\n({axes}) -> f({indices})", title
