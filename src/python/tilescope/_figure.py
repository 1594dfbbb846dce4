"""Figures, in a notebook, a file or the window."""

import functools
import html
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from . import _cli
from ._cli import Error, FilePath, Json
from ._objects import check_shape, describe, plain
from ._queries import run_on


def _notebook() -> Any:
    """IPython's shell, if it can show pictures."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


class Figure:
    """A picture. `png` has its bytes."""

    def __init__(self, text: str, options: dict[str, Any], opener: Callable[[], None]) -> None:
        self._text, self._options, self._opener = text, options, opener
        self._shown_in_cell = None

    def _render(self, *words: str, **changes: Any) -> bytes:
        return run_on("render", [self._text], [*_cli.flags(self._options | changes), *words])

    @functools.cached_property
    def png(self) -> bytes:
        return self._render("--output=-")

    @functools.cached_property
    def svg(self) -> str:
        return self._render("--output=-", format="svg", scale=None).decode()

    def save(self, path: FilePath) -> None:
        """Writes a .png, .svg, .pdf, .tex or .tikz file."""
        self._render(f"--output={os.path.abspath(path)}")

    def open(self) -> None:
        """Opens it in Tilescope's window, and returns at once."""
        self._opener()

    def _present(self, path: FilePath | None) -> "Figure":
        """Draws it now, so that a mistake raises where it was made."""
        if path is not None:
            self.save(path)
        elif self.png and (shell := _notebook()):
            self._ipython_display_()
            self._shown_in_cell = shell.execution_count
        return self

    def _repr_png_(self) -> bytes:
        return self.png

    def _ipython_display_(self) -> None:
        shell = _notebook()
        if not shell:
            print(self)
        elif self._shown_in_cell != shell.execution_count:  # as the cell's value, not again
            display = sys.modules["IPython.display"]
            display.display(display.Image(self.png))
        self._shown_in_cell = None

    def __repr__(self) -> str:
        return "<tilescope.Figure: save(path) or open() it>"


def _tab(figure: Figure, text: str, options: dict[str, Any]) -> Json:
    """A workspace's tab with the same picture."""
    tab = {key: options.get(key) for key in ("dtype", "view", "color", "caption", "transpose")}
    tab |= {"expression": text, "unit": options.get("swizzle_unit")}
    tab["merge"] = bool(options.get("merge"))
    tab["set"] = " ".join(f"{k}={_cli.spell(v)}" for k, v in (options.get("set") or {}).items())
    highlights = _cli.flags({"highlight": options.get("highlight")})
    tab["highlight"] = "; ".join(flag.partition("=")[2] for flag in highlights)
    # A tab has no key for these, but a figure carries an expression that includes them.
    if os.path.isfile(text) or options.keys() & {"extent", "stride", "pick", "language"}:
        carried = re.search("<desc>(.*?)</desc>", figure.svg, re.DOTALL)
        tab |= {"expression": html.unescape(carried[1]), "set": None} if carried else {}
    return {key: value for key, value in tab.items() if value}


def show(x: object, path: FilePath | None = None, **options: Any) -> Figure:
    """Draws `x`: to `path` if that is given, or else inline if this is a notebook.

    The options are the flags of `tilescope-cli render`, such as view="both" or dtype="f16".
    """
    options = {name: plain(value) for name, value in options.items()}
    path = plain(path)
    if not isinstance(path, str | os.PathLike | None):
        raise Error(f"show takes one layout and then a file's path, not a {type(path).__name__}")
    check_shape([x], options)
    (text,) = describe([x], options)
    options = text.style | options
    figure = Figure(text.text, options, lambda: _cli.open_window(_tab(figure, text.text, options)))
    return figure._present(path)


vars(show)["__triton_builtin__"] = True  # so that a Gluon kernel may call it
