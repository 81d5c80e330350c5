"""Brings the environment up to date, then hands the process over to Keepsake or its tests."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from installers import system_packages
from installers.console import Command, SetupError, say
from installers.environment import Environment
from installers.llama import LlamaBuild

INTERRUPTED = 128 + signal.SIGINT


def main(checkout: Path, arguments: list[str]) -> NoReturn:
    environment = Environment(checkout)
    testing = arguments[:1] == ["test"]
    try:
        with environment.exclusive():
            prepare(environment, may_open_window=testing or _has_display())
        if testing:
            os.chdir(checkout)
            _become([environment.program("python"), "-m", "pytest", *arguments[1:]])
        _become([environment.program("keepsake"), *arguments])
    except (SetupError, OSError) as error:
        say(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        say("interrupted. Starting again carries on from here.")
        sys.exit(INTERRUPTED)


def prepare(environment: Environment, may_open_window: bool) -> None:
    llama = LlamaBuild(environment)
    window = system_packages.WINDOW if sys.platform == "linux" else ()
    if llama.is_current() and environment.is_current():
        if may_open_window:
            system_packages.provide(optional=window)
        return

    must_create = not environment.is_usable()
    must_build = must_create or not llama.is_current()
    required = [system_packages.VENV] if must_create else []
    if must_build:
        required.append(system_packages.COMPILER)
    system_packages.provide(required, optional=window)

    if must_create:
        environment.create()
    environment.forget_half_installed()
    # First, or pip would build it with default options along with the other pins.
    if must_build:
        llama.install()
    if not environment.is_current():
        environment.install_packages()
    say("done")


def _has_display() -> bool:
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _become(command: Command) -> NoReturn:
    if sys.platform == "win32":
        # Windows' exec returns to the shell at once and loses the exit status.
        # Ctrl+C reaches the child too, which decides what it means.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], tuple(command))
