"""Running a kernel with no GPU."""

import functools
import json
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import _cli, _dsl, _triton
from ._arrays import library_of
from ._cli import Error, FilePath, Json
from ._figure import Figure
from ._launch import Launch


class Run:
    """What a kernel did on the CPU. Its text is that of `tilescope-cli kernel`."""

    report: Json
    """The JSON of `tilescope-cli kernel`."""
    is_clean: bool
    """Whether it had no fault and no bank conflict."""

    def __init__(self, launch: Launch, has_tables: bool, options: dict[str, Any]) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="tilescope-"))
        self._cleanup = weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._options, self._memory = options, launch.memory
        try:
            self._simulate(launch, has_tables)
        except BaseException:  # a notebook keeps the traceback, and with it this object
            self._cleanup()
            raise

    def _simulate(self, launch: Launch, has_tables: bool) -> None:
        launch.write(self._folder, has_tables)
        with tempfile.TemporaryDirectory() as results:
            saves = {block.name: Path(results, block.name) for block in launch.memory.blocks}
            done = self._run(json=True, all=self._options["cta"] is None, save=saves)
            self.report, self.is_clean = json.loads(done.stdout), done.returncode == 0
            self._tensors = launch.memory.read(Path(results)) if self.report["complete"] else None

    def _run(self, **options: Any) -> Any:
        try:
            return _cli.run("kernel", [*_cli.flags(self._options | options), str(self._folder)])
        except Error as error:  # the folder is ours, and means nothing to the caller
            raise Error(str(error).replace(f"{self._folder}/", "")) from None

    @property
    def tensors(self) -> dict[str, Any]:
        """Each array after the run, by its parameter's name. The arguments are not changed."""
        if self._tensors is None:
            raise Error(f"a fault stopped the run: {self.report['faults'][-1]['message']}")
        return self._tensors

    def where(self, tensor: str, *coordinate: Any) -> list[Json]:
        """The places that the element `tensor[coordinate]` passes through."""
        if len(coordinate) == 1 and isinstance(coordinate[0], tuple):
            coordinate = coordinate[0]
        done = self._run(json=True, at=self._memory.element(tensor, coordinate))
        return list(json.loads(done.stdout)["places"])

    def show(self, path: FilePath | None = None, **options: Any) -> Figure:
        """Draws the tiles in memory, or those that tile= names, with any conflict marked."""
        return self._figure(options)._present(path)

    def _figure(self, options: dict[str, Any]) -> Figure:
        # Through self.open, the figure keeps the launch's folder from being deleted.
        return Figure(str(self._folder / "launch.json"), self._options | options, self.open)

    def open(self) -> None:
        """Opens the launch in Tilescope's window, and returns at once."""
        cta = dict(zip(("cta_x", "cta_y", "cta_z"), self._options["cta"] or (), strict=False))
        launch = {"file": str(self._folder / "launch.json")} | cta
        _cli.open_window({"title": self.report["kernel"][:60], "kernel": launch})
        self._cleanup.detach()  # the window may outlive us

    def save(self, folder: FilePath) -> Path:
        """Writes launch.json, the PTX and the inputs to a folder. Gives the path of the first."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for file in self._folder.iterdir():
            shutil.copyfile(file, Path(folder, file.name))
        return Path(folder, "launch.json")

    @functools.cached_property
    def _text(self) -> str:
        return str(self._run(all=self._options["cta"] is None).stdout.decode().rstrip())

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        faults, conflicts = len(self.report["faults"]), len(self.report["conflicts"])
        part = "" if self._options["cta"] is None else "one cluster of "
        return f"<tilescope.Run of {part}{self.report['kernel'][:60]}: {faults=}, {conflicts=}>"

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(self._text)


def kernel(
    fn: Any,
    grid: Any,
    /,
    *args: Any,
    arch: str = "sm100",
    config: Any = None,
    memory: Mapping[str, object] | None = None,
    cta: int | Iterable[int] | None = None,
    max_steps: int | None = None,
    **meta: Any,
) -> Run:
    """Compiles `fn[grid](*args, **meta)` for `arch`, and runs it on the CPU.

    `fn` is a kernel of Triton or Gluon. It may also be a @cute.jit function that launches one
    kernel: `grid` is then None, and an error asks for whatever the DSL does not state. `config`
    chooses among an autotuner's configurations. `memory` names the arrays that are reached only
    through addresses. `cta` runs that CTA's cluster alone.
    """
    if "triton" in library_of(fn):
        launch = _triton.make_launch(fn, grid, args, meta, arch, config, memory or {})
    elif not _dsl.is_dsl(fn):
        raise Error(f"{fn!r} is no function of @triton.jit, @gluon.jit or @cute.jit")
    elif config is not None:
        raise Error("a @cute.jit function is not autotuned, and so takes no config")
    else:
        launch = _dsl.make_launch(fn, grid, args, meta, arch, memory or {})
    launch.check_shared_memory(arch)
    if cta is not None:
        cta = tuple(cta) if isinstance(cta, Iterable) else (cta,)
    return Run(launch, bool(memory), {"cta": cta, "max_steps": max_steps})
