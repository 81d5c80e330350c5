"""A checkout's .venv, and the pinned packages in it."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from installers.console import SetupError, probe, run, say

WINDOWS = sys.platform == "win32"
INTERPRETER = ascii((sys.base_prefix, sys.version))
PRINT_INTERPRETER = "import pip.__main__, sys; print(ascii((sys.base_prefix, sys.version)))"


def read_if_present(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return ""


class Environment:
    def __init__(self, checkout: Path) -> None:
        self.checkout = checkout
        self.folder = checkout / ".venv"
        self.pins = checkout / "installers" / "requirements.txt"
        self._stamp = self.folder / "packages.stamp"

    def program(self, name: str) -> Path:
        return self.folder / (f"Scripts/{name}.exe" if WINDOWS else f"bin/{name}")

    def python(self, *arguments: str | Path) -> list[str | Path]:
        # Isolated, or packages on the caller's PYTHONPATH would count as installed.
        return [self.program("python"), "-I", *arguments]

    def pip(self, *arguments: str | Path, **variables: str) -> bool:
        command = self.python("-m", "pip", "--disable-pip-version-check", *arguments)
        return run(command, env=os.environ | variables, cwd=self.checkout)

    def is_current(self) -> bool:
        return (
            read_if_present(self._stamp) == self._fingerprint()
            and self.program("python").exists()
            and self.program("keepsake").exists()
        )

    def is_usable(self) -> bool:
        """Whether it was made here, by this Python, and got as far as having pip."""
        # Its scripts hold absolute paths, so a moved or copied one would run the original's code.
        settings = read_if_present(self.folder / "pyvenv.cfg").splitlines()
        made_here = any(line.endswith(f" {self.folder}") for line in settings)
        return made_here and probe(self.python("-c", PRINT_INTERPRETER)) == INTERPRETER

    def create(self) -> None:
        say(f"creating {self.folder}")
        if self.folder.is_symlink():
            raise SetupError(f"{self.folder} is a link to another environment. Remove the link.")
        if self.folder.exists():
            shutil.rmtree(self.folder)
        try:
            venv.create(self.folder, with_pip=True, symlinks=not WINDOWS)
        except subprocess.CalledProcessError as error:
            raise SetupError(f"this Python could not put pip into {self.folder}.") from error

    def forget_half_installed(self) -> None:
        """Make pip install again whatever it was unpacking when it was interrupted."""
        layout = "Lib" if WINDOWS else "lib/*"
        for metadata in self.folder.glob(f"{layout}/site-packages/*.dist-info"):
            # pip writes this file only after the package's own.
            if not (metadata / "INSTALLER").exists():
                shutil.rmtree(metadata)

    def install_packages(self) -> None:
        say("installing the pinned packages")
        self._stamp.unlink(missing_ok=True)
        fingerprint = self._fingerprint()
        if not self.pip("install", "--requirement", self.pins, "--editable", ".[dev]"):
            raise SetupError("pip failed, as shown above. Starting again carries on from here.")
        self._stamp.write_text(fingerprint, encoding="utf-8")

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Make a second start wait for the first one's install. Windows has no advisory locks."""
        # The lock is on the pins because the environment's own folder may be replaced under it.
        with self.pins.open("rb") as lock:
            if sys.platform != "win32":
                import fcntl

                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    say("waiting for another start to finish installing")
                    fcntl.flock(lock, fcntl.LOCK_EX)
                except OSError:
                    pass  # Some network file systems cannot lock; installing matters more.
            yield

    def _fingerprint(self) -> str:
        project = self.checkout / "pyproject.toml"
        inputs = (self.pins.read_bytes(), project.read_bytes(), INTERPRETER, str(self.checkout))
        return hashlib.sha256(ascii(inputs).encode()).hexdigest()
