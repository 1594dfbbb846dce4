#!/usr/bin/env python3
"""Time every command on a small job, a usual one and one ten times as large, as a Markdown table.

Times are of the CPU, for the whole process, so a busy machine changes them little. "Growth" is how
many times longer the large job takes than the usual one once start-up is taken off both, for each
time that it is larger. Much over 1, the command grows faster than its job.
"""

import argparse
import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from run import show

RUNS = 5
ENOUGH_SECONDS = 0.3
NOISE_SECONDS = 0.002
STEEP = 2

Shape = tuple[int, int]
TILES = [(8, 64), (128, 256), (1280, 256)]
# Triton takes powers of two only, and a fix no more than shared memory holds.
TENSORS = [(16, 64), (128, 256), (1024, 512)]
SHARED_TILES = [(8, 64), (128, 64), (1280, 64)]
MATRICES = [(256, 256), (1024, 1024), (10240, 1024)]
GEMMS = [(16, 8, 16), (64, 64, 64), (160, 256, 64)]
LOG_LINES = [10, 1000, 10000]

NOTATIONS = {
    "layout": "Sw<3,3,3> o 0 o ({0},{1}):({1},1)",
    "formula": "(row:{0}, col:{1}) -> row*{1} + (col ^ (row%8)*8)",
    "class": "TensorOpMultiplicand<16,64>(extent=({1},{0}))",
    "Triton": "tensor<{0}x{1}xf16, #ttg.blocked<{{sizePerThread = [1, 8], "
    "threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}}>>",
}
PLAIN = "({0},{1}):({1},1)"
SCATTERED = "(row:{0}, col:{1}) -> (row*{1} + col) * 40503 % 1000000007"


@dataclass
class Job:
    """One command at three sizes."""

    name: str
    sizes: list[int]
    commands: list[list[str]]


def cpu_seconds(command: list[str], folder: Path) -> float:
    """The least of a few runs, since other work only ever adds."""
    times: list[float] = []
    while len(times) < RUNS and sum(times) < ENOUGH_SECONDS:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        status = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=False)
        assert status.returncode in (0, 1), command  # 1 is an answer: "differs" or "has conflicts"
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def on_shapes(command: str, kind: str, text: str, shapes: Sequence[Shape]) -> Job:
    """EXPR in the command stands for the text at each shape."""
    return Job(
        f"`{command.replace(' EXPR', '')}`, {kind}",
        [rows * columns for rows, columns in shapes],
        [
            [text.format(*shape) if word == "EXPR" else word for word in command.split()]
            for shape in shapes
        ],
    )


def layout_jobs() -> Iterator[Job]:
    for command in (
        "eval EXPR",
        "table EXPR",
        "dump EXPR",
        "where EXPR --offset 77",
        "compare EXPR EXPR",
        "identify EXPR",
        "render EXPR -o figure.png",
    ):
        for kind, text in NOTATIONS.items():
            if kind != "Triton":
                yield on_shapes(command, kind, text, TILES)
            else:
                yield on_shapes(command.replace("--offset", "--thread"), kind, text, TENSORS)
    for ending in ("svg", "pdf"):
        yield on_shapes(f"render EXPR -o figure.{ending}", "layout", NOTATIONS["layout"], TILES)
    command = "render EXPR -o figure.tex"
    yield on_shapes(command, "layout", NOTATIONS["layout"], [(8, 8), (8, 64), (80, 64)])
    command = "render EXPR --view memory -o figure.png"
    yield on_shapes(command, "scattered formula", SCATTERED, TILES)
    for kind, text in (("layout", NOTATIONS["layout"]), ("formula", NOTATIONS["formula"])):
        for command in ("table EXPR --json", "where EXPR --bank 3", "identify EXPR"):
            yield on_shapes(command, f"matrix {kind}", text, MATRICES)
    yield on_shapes("identify EXPR", "scattered formula", SCATTERED, TILES)


def shared_memory_jobs() -> Iterator[Job]:
    for command in ("banks EXPR --op ldmatrix.x4", "fix EXPR --op st.b128 --op ldmatrix.x4"):
        yield on_shapes(f"{command} --dtype f16", "layout", PLAIN, SHARED_TILES)
    command = "desc EXPR --dtype f16 --arch sm100 --major K"
    yield on_shapes(command, "layout", NOTATIONS["layout"], [(8, 64), (32, 64), (256, 64)])


def log_jobs(folder: Path) -> Iterator[Job]:
    kinds: dict[str, Callable[[int], str]] = {
        "CuTe log": lambda n: f"step {n} tile: (_{n + 1},_64):(_64,_1)",
        "source": lambda n: f"using Tile{n} = Layout<Shape<Int<{n + 1}>,_64>, Stride<_64,_1>>;",
        "Triton IR": lambda n: f"%{n} = arith.addf %a, %b : tensor<{16 << n % 8}x64xf16, #blocked>",
    }
    alias = NOTATIONS["Triton"].format(1, 1).split(", ", 1)[1][:-1]
    for kind, line in kinds.items():
        paths = [folder / f"{kind} {count}.log" for count in LOG_LINES]
        heading = f"#blocked = {alias}\n" if kind == "Triton IR" else ""
        for path, count in zip(paths, LOG_LINES, strict=True):
            path.write_text(heading + "".join(line(n) + "\n" for n in range(count)))
        for command, *flags in (["scan"], ["eval", "--pick=2"]):
            commands = [[command, str(path), *flags] for path in paths]
            yield Job(f"`{command}`, {kind}", LOG_LINES, commands)


def trace_jobs() -> Iterator[Job]:
    """The first writes the traces that the others read."""
    sizes = [m * n + (m + n) * k for m, n, k in GEMMS]
    for name, command in (
        ("`gemm --simulate`", "gemm --arch sm80 --simulate --m {0} --n {1} --k {2} -o {0}.json"),
        ("`trace`", "trace {0}.json"),
        ("`render -o figure.png`, trace", "render {0}.json -o figure.png"),
    ):
        yield Job(name, sizes, [command.format(*shape).split() for shape in GEMMS])


def print_job(cli: str, job: Job, start: float, folder: Path) -> None:
    times = [cpu_seconds([cli, *command], folder) for command in job.commands]
    usual, large = (max(seconds - start, NOISE_SECONDS) for seconds in times[1:])
    growth = large / usual / (job.sizes[2] / job.sizes[1])
    verdict = f"**{growth:.1f}**" if growth > STEEP else f"{growth:.1f}"
    sizes = ", ".join(map(str, job.sizes))
    print(f"| {job.name} | {sizes} | {' | '.join(map(show, times))} | {verdict} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows whose name has it")
    arguments = parser.parse_args()
    cli = str(arguments.build.resolve() / "src/tilescope-cli")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        start = cpu_seconds([cli, "--version"], folder)
        print("| Work | Elements or lines | Small | Usual | Large | Growth |\n" + "|---" * 6 + "|")
        for job in (*layout_jobs(), *shared_memory_jobs(), *log_jobs(folder), *trace_jobs()):
            if arguments.only in job.name or job.commands[0][0] == "gemm":
                print_job(cli, job, start, folder)
        print("\n| Work of one size | Time |\n|---|---|")
        for command in ("--version", "list", "list --all --json", "instructions", "learn"):
            print(f"| `{command}` | {show(cpu_seconds([cli, *command.split()], folder))} |")


if __name__ == "__main__":
    main()
