"""Questions about layouts. Each answer is the JSON of the command with the same name."""

import json
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from . import _cli
from ._cli import Error, Json
from ._objects import check_shape, describe, is_function

LONGEST_ARGUMENT = 1 << 16


def run_on(command: str, texts: Sequence[str], words: Sequence[str]) -> bytes:
    """Runs a command on texts of any length. Its notes, on how it read them, are passed on."""
    if all(len(text.encode()) < LONGEST_ARGUMENT for text in texts):
        done = _cli.run(command, [*words, "--", *texts])
    else:
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, name) for name in "AB"[: len(texts)]]
            for path, text in zip(paths, texts, strict=True):
                path.write_text(text, encoding="utf-8")
            done = _cli.run(command, [*words, *map(str, paths)])
    if done.stderr:
        print(done.stderr.decode(errors="replace"), end="", file=sys.stderr)
    return done.stdout


def _exact(values: Sequence[object], options: dict[str, Any]) -> list[str]:
    """A figure states a text's condition. Numbers cannot, and so refuse it."""
    texts = describe(values, options)
    for text in texts:
        if text.condition:
            raise Error(text.condition)
    return [text.text for text in texts]


def _ask(command: str, values: Sequence[object], options: dict[str, Any], *words: str) -> Json:
    if "source" not in options:
        check_shape(values, options)
    texts = _exact(values, options)
    answer: Json = json.loads(run_on(command, texts, [*words, *_cli.flags(options), "--json"]))
    return answer


def _access_flags(op: str, access: object, shape: Sequence[int] | None) -> list[str]:
    if access is None:
        return [f"--op={op}"]
    if shape is None and is_function(access):
        raise Error(
            "a function as an access needs its extents: give access_shape=(THREADS, VALUES)"
        )
    options: dict[str, Any] = {"shape": shape}
    (text,) = _exact([access], options)
    if "set" in options:  # on the command line, it would be the other layout's
        text = str(identify(access, shape=shape)["triton"])
    if len(text) >= 2 * LONGEST_ARGUMENT - 16:
        raise Error("this access is too long as text: give fewer values, or plain arithmetic")
    return [f"--op={op}", f"--access={text}"]


def table(x: object, **options: Any) -> Json:
    """The `shape`, and every element's offset in `offsets`, with the first mode fastest."""
    return _ask("table", [x], options)


def where(x: object, *coordinate: object, **options: Any) -> Json:
    """The `matches` at a coordinate, or at an offset=, bank=, thread= and so on."""
    if len(coordinate) == 1 and isinstance(coordinate[0], tuple):
        coordinate = coordinate[0]
    if coordinate:
        is_nested = any(isinstance(part, tuple) for part in coordinate)
        options["at"] = (coordinate,) if is_nested else coordinate
    # An axis such as K has no flag, and is selected by a word.
    axes = [key for key in options if not key.islower() or key in ("contiguous", "strided")]
    words = [f"{axis}={_cli.spell(options.pop(axis))}" for axis in axes]
    if words:
        options["at"] = " ".join(
            [*([_cli.spell(options["at"])] if "at" in options else []), *words]
        )
    return _ask("where", [x], options)


def compare(a: object, b: object, **options: Any) -> Json:
    """Whether two layouts are `equal`, their `relation`, and the `first` difference."""
    return _ask("compare", [a, b], options)


def identify(x: object, **options: Any) -> Json:
    """The layout's `names`, and its other notations: `cute`, `cpp`, `dsl`, `triton` and `c`."""
    return _ask("identify", [x], options)


def banks(
    x: object,
    op: str,
    access: object = None,
    *,
    access_shape: Sequence[int] | None = None,
    addresses: Iterable[int | None] | str | None = None,
    **options: Any,
) -> Json:
    """The `wavefronts` and the `ideal` of the worst instruction. With `addresses`, `x` is None."""
    if not isinstance(options.get("source"), tuple | list | None):  # the global side of a cp.async
        (options["source"],) = _exact([options["source"]], {"shape": options.get("shape")})
    if addresses is not None and not isinstance(addresses, Iterable):
        raise Error(f"addresses is a list with each lane's byte address, not {addresses!r}")
    options["addresses"] = addresses if isinstance(addresses, str | None) else tuple(addresses)
    return _ask(
        "banks", [] if x is None else [x], options, *_access_flags(op, access, access_shape)
    )


def fix(
    x: object,
    *ops: str | tuple[str, object],
    op: str | None = None,
    access: object = None,
    access_shape: Sequence[int] | None = None,
    **options: Any,
) -> Json:
    """The cheapest `layout` with no conflict. Each of `ops` is an instruction, or (it, access)."""
    pairs = [(item, access) if isinstance(item, str) else item for item in (*ops, op) if item]
    words = [word for pair in pairs for word in _access_flags(*pair, access_shape)]
    return _ask("fix", [x], options, *words)
