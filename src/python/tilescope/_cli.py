"""Finding and running the programs."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

Json = dict[str, Any]
FilePath = str | os.PathLike[str]

LIBRARIES = (
    "libglib2.0-0 libjson-glib-1.0-0 libpangocairo-1.0-0 libfontconfig1 libisal2 fonts-dejavu-core"
)


class Error(Exception):
    """Bad input, or something that Tilescope does not model."""


@functools.cache
def _installed_cli() -> str | None:
    """The one that came with this package, whose environment need not be on PATH."""
    package = Path(__file__).parent
    # In PREFIX/lib/python3.N/site-packages, or in the folder of pip's --target.
    for prefix in (*package.parents[3:4], package.parent):
        if found := shutil.which("tilescope-cli", path=prefix / "bin"):
            return found
    return None


def find_cli() -> str:
    found = os.environ.get("TILESCOPE_CLI") or _installed_cli() or shutil.which("tilescope-cli")
    if not found:
        raise Error("tilescope-cli is not installed: put it on PATH, or name it in TILESCOPE_CLI")
    return found


def spell(value: object) -> str:
    """A value as a flag takes it: (3, None, range(4)) is 3,_,0..3."""
    if isinstance(value, tuple | list):
        return ",".join(f"({spell(v)})" if isinstance(v, tuple) else spell(v) for v in value)
    if isinstance(value, slice):
        if value == slice(None):
            return "_"
        if value.stop is None:
            raise Error(f"{value} needs its end")
        value = range(value.start or 0, value.stop, value.step or 1)
    if isinstance(value, range):
        if value.step != 1 or not value:
            raise Error(f"{value} is not a run of consecutive numbers")
        return f"{value.start}..{value[-1]}"
    return "_" if value is None else str(value)


def flags(options: Mapping[str, object]) -> list[str]:
    """The flags that keyword arguments stand for."""
    words = []
    for key, value in options.items():
        flag = "--" + key.replace("_", "-")
        if isinstance(value, Mapping):
            words += [f"{flag}={name}={spell(item)}" for name, item in value.items()]
        elif isinstance(value, list) and all(isinstance(item, str | tuple) for item in value):
            words += [f"{flag}={spell(item)}" for item in value]
        elif value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words.append(f"{flag}={spell(value)}")
    return words


def run(command: str, words: Iterable[str], text: str = "") -> subprocess.CompletedProcess[bytes]:
    """Runs a command, with `text` as its standard input. Status 1 is an answer, not an error."""
    program = find_cli()
    try:
        done = subprocess.run(
            [program, command, *words], input=text.encode(), capture_output=True, check=False
        )
    except (OSError, ValueError) as error:
        raise Error(f"cannot run {program}: {error}") from None
    # Status 1 with only a message is the loader's, for a library that is too old.
    if done.returncode == 0 or (done.returncode == 1 and (done.stdout or not done.stderr)):
        return done
    message = re.sub(r"(?m)^\S*tilescope-cli: ", "", done.stderr.decode(errors="replace").rstrip())
    if "shared librar" in message:
        message += f"\nOn Debian or Ubuntu: apt-get install {LIBRARIES}"
    raise Error(message or f"tilescope-cli {command} ended with status {done.returncode}")


def open_window(tab: Json) -> None:
    """Opens one tab of a workspace, and does not wait for the window to close."""
    program = shutil.which("tilescope", path=Path(find_cli()).parent) or shutil.which("tilescope")
    if not program:
        raise Error("the window, tilescope, is not on PATH; it is not a part of the Python package")
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise Error("there is no display to open a window on; save() needs none")
    with tempfile.TemporaryFile("w+", encoding="utf-8") as file:
        json.dump({"format": "tilescope-workspace", "version": 2, "tabs": [tab]}, file)
        file.seek(0)
        window = subprocess.Popen(
            [program, "-"], stdin=file, stdout=subprocess.DEVNULL, start_new_session=True
        )
    threading.Thread(target=window.wait, daemon=True).start()
