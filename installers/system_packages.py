"""What pip cannot supply: installed when we are root, and otherwise named in one command."""

import ctypes
import importlib.util
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from installers.console import SetupError, probe, run, say

INSTALL_COMMANDS = {
    "apt": "apt-get install -y --no-install-recommends",
    "dnf": "dnf install -y",
    "pacman": "pacman -S --needed --noconfirm",
}
COMPILER_COMMANDS = {
    "darwin": "xcode-select --install",
    "win32": "winget install Microsoft.VisualStudio.2022.BuildTools --override "
    '"--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"',
}
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


@dataclass(frozen=True)
class Need:
    """Something the system must have, and the packages that hold it."""

    name: str
    is_met: Callable[[], bool]
    apt: str
    dnf: str
    pacman: str


def provide(required: Sequence[Need] = (), optional: Sequence[Need] = ()) -> None:
    """Install what is missing, or say how to. Only a required need stops the set-up."""
    missing = _unmet([*required, *optional])
    manager = _package_manager()
    if missing and manager and _is_root():
        _install(manager, missing)
        missing = _unmet(missing)
    if not missing:
        return
    advice = f"this system lacks {', '.join(need.name for need in missing)}."
    if command := _command_for_person(manager, missing):
        advice += f" Install with:\n\n    {command}\n"
    if any(need in required for need in missing):
        raise SetupError(f"{advice}\nThen start again.")
    say(f"{advice}\nGoing on without; the command line will work.")


def _unmet(needs: Sequence[Need]) -> list[Need]:
    return [need for need in needs if not need.is_met()]


def _package_manager() -> str | None:
    if sys.platform != "linux":
        return None
    commands = INSTALL_COMMANDS.items()
    return next((name for name, command in commands if shutil.which(command.split()[0])), None)


def _is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def _install_command(manager: str, needs: Sequence[Need]) -> list[str]:
    packages = {package for need in needs for package in getattr(need, manager).split()}
    return [*INSTALL_COMMANDS[manager].split(), *sorted(packages)]


def _install(manager: str, needs: Sequence[Need]) -> None:
    say(f"installing system packages with {manager}")
    if manager == "apt":
        # A new machine has no package lists. One dead source fails this, yet the rest may do.
        run(["apt-get", "update"])
    run(_install_command(manager, needs), env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})


def _command_for_person(manager: str | None, needs: Sequence[Need]) -> str | None:
    if manager is None:
        return COMPILER_COMMANDS.get(sys.platform) if COMPILER in needs else None
    sudo = "" if _is_root() else "sudo "
    refresh = f"{sudo}apt-get update && " if manager == "apt" else ""
    return refresh + sudo + " ".join(_install_command(manager, needs))


def _has_programs(*names: str) -> bool:
    return all(shutil.which(name) for name in names)


def _has_compiler() -> bool:
    if sys.platform == "darwin":
        # macOS always has a `c++`, which only offers to install the real one.
        return bool(probe(["xcode-select", "--print-path"]))
    if sys.platform == "win32":
        studio = Path(os.environ.get("PROGRAMFILES(X86)", ""), "Microsoft Visual Studio")
        if probe(
            [studio / "Installer" / "vswhere.exe", "-products", "*", "-property", "productId"]
        ):
            return True
    return "CXX" in os.environ or any(map(shutil.which, ("c++", "g++", "clang++", "cl")))


def _has_ensurepip() -> bool:
    importlib.invalidate_caches()
    return importlib.util.find_spec("ensurepip") is not None


def _has_library(soname: str) -> bool:
    try:
        ctypes.CDLL(soname)
    except OSError:
        return False
    return True


def _has_font() -> bool:
    return any(any(Path(folder).expanduser().rglob("*.[ot]t[fc]")) for folder in FONT_FOLDERS)


def _library(soname: str, apt: str, dnf: str, pacman: str) -> Need:
    return Need(soname, partial(_has_library, soname), apt, dnf, pacman)


COMPILER = Need("a C++ compiler", _has_compiler, "build-essential", "gcc-c++ make", "gcc make")
VENV = Need(
    "Python's venv module",
    _has_ensurepip,
    f"python3.{sys.version_info.minor}-venv",
    "python3-pip",
    "python",
)
VULKAN = (
    Need(
        "the tools to build for a Vulkan GPU",
        partial(_has_programs, "vulkaninfo", "glslc"),
        "glslc libvulkan-dev spirv-headers vulkan-tools",
        "glslc spirv-headers-devel vulkan-loader-devel vulkan-tools",
        "shaderc spirv-headers vulkan-headers vulkan-icd-loader vulkan-tools",
    ),
)
# What Qt's wheels link against on Linux, less the libraries that these bring along.
WINDOW = (
    Need("a font", _has_font, "fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu"),
    _library("libEGL.so.1", "libegl1", "libglvnd-egl", "libglvnd"),
    _library("libGL.so.1", "libgl1", "libglvnd-glx", "libglvnd"),
    _library("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb", "libx11"),
    _library("libdbus-1.so.3", "libdbus-1-3", "dbus-libs", "dbus"),
    _library("libfontconfig.so.1", "libfontconfig1", "fontconfig", "fontconfig"),
    _library("libglib-2.0.so.0", "libglib2.0-0", "glib2", "glib2"),
    _library("libgssapi_krb5.so.2", "libgssapi-krb5-2", "krb5-libs", "krb5"),
    _library("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    _library("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    _library("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    _library("libxcb-randr.so.0", "libxcb-randr0", "libxcb", "libxcb"),
    _library("libxcb-shape.so.0", "libxcb-shape0", "libxcb", "libxcb"),
    _library("libxcb-sync.so.1", "libxcb-sync1", "libxcb", "libxcb"),
    _library("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb", "libxcb"),
    _library("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    # To play sound and video.
    _library("libXrandr.so.2", "libxrandr2", "libXrandr", "libxrandr"),
    _library("libpulse.so.0", "libpulse0", "pulseaudio-libs", "libpulse"),
    _library("libva-drm.so.2", "libva-drm2", "libva", "libva"),
)
