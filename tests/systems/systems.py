"""The three systems, and how to run a program that was built for each."""

import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parents[2]
HOST = Path(__file__).parent / "host"
BUILT = Path(os.environ.get("CROWNHEAD_BUILT", ROOT / "target/debug")).resolve()


@dataclass
class System:
    built: Path
    compiler: str
    runner: tuple = ()
    environment: dict = field(default_factory=dict)
    is_windows: bool = False

    def path(self, path):
        return "Z:" + str(path).replace("/", "\\") if self.is_windows else str(path)

    def library(self, name):
        return self.path(self.built / (f"{name}.dll" if self.is_windows else f"lib{name}.so"))

    def start(self, program, *arguments, **options):
        words = [self.path(word) if isinstance(word, Path) else word for word in arguments]
        return subprocess.Popen(
            [*self.runner, program, *words],
            env=os.environ | self.environment,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options,
        )

    def command(self, db, line, *more):
        program = self.built / ("crownhead.exe" if self.is_windows else "crownhead")
        return self.start(program, *line.split(), *more, "--db", db, stdin=subprocess.DEVNULL)

    def run(self, db, line, *more, status=0):
        """The output of a command, and its messages."""
        process = self.command(db, line, *more)
        output, messages = process.communicate()
        assert process.returncode == status, output + messages
        return output, messages

    def json(self, db, line, *more, status=0):
        output, _ = self.run(db, line, *more, "--json", status=status)
        return json.loads(output.splitlines()[-1])

    def compile(self, source, out, *flags):
        warnings = ["-Wall", "-Wextra", "-Werror"]
        subprocess.check_call([self.compiler, *warnings, HOST / source, "-o", out, *flags])


LINUX = System(BUILT, "cc")
ARM = System(
    BUILT.parent / "aarch64-unknown-linux-gnu" / BUILT.name,
    "aarch64-linux-gnu-gcc",
    ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"),
)
WINDOWS = System(
    BUILT.parent / "x86_64-pc-windows-gnu" / BUILT.name,
    "x86_64-w64-mingw32-gcc",
    ("wine",),
    {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=", "LC_ALL": "C.UTF-8"},
    is_windows=True,
)
SYSTEMS = {"windows": WINDOWS, "arm": ARM, "linux": LINUX}


def files(directory):
    """The bytes of each finished table."""
    return {file.name: file.read_bytes() for file in directory.glob("*/*.wdl")}
