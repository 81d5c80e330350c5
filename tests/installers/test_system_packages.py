import os
import sys

import pytest

from installers.console import SetupError
from installers.system_packages import Need, provide

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Linux's package managers")

PRESENT = Need("a shell", lambda: True, "dash", "bash", "bash")
FONT = Need("a font", lambda: False, "font-deb", "font-rpm", "font-arch")
COMPILER = Need("a compiler", lambda: False, "cc-deb", "cc-rpm", "cc-arch")


@pytest.fixture
def root(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)


@pytest.fixture
def not_root(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)


@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "sudo apt-get install -y --no-install-recommends cc-deb font-deb\n"),
        ("dnf", "sudo dnf install -y cc-rpm font-rpm\n"),
        ("pacman", "sudo pacman -S --needed --noconfirm cc-arch font-arch\n"),
    ],
)
def test_one_command_covers_all_that_is_missing(manager, command, add_program, not_root, capfd):
    add_program(manager, "echo ran")
    with pytest.raises(SetupError) as error:
        provide([COMPILER, PRESENT], optional=[FONT])
    assert command in str(error.value)
    assert capfd.readouterr() == ("", "")


def test_an_optional_need_only_gives_advice(add_program, not_root, capfd):
    add_program("dnf")
    provide([PRESENT], optional=[FONT])
    assert "sudo dnf install -y font-rpm" in capfd.readouterr().err


def test_root_installs_what_is_missing_and_keeps_stdout_clean(add_program, root, tmp_path, capfd):
    calls = tmp_path / "calls"
    add_program("apt-get", f'echo "$@" >> "{calls}"; echo Unpacking')
    provide([PRESENT, Need("a compiler", calls.exists, "cc-deb", "", "")])
    assert calls.read_text() == "update\ninstall -y --no-install-recommends cc-deb\n"
    output, messages = capfd.readouterr()
    assert output == ""
    assert "Unpacking" in messages


def test_a_failed_install_is_reported(add_program, root):
    add_program("dnf", "exit 1")
    with pytest.raises(SetupError, match="    dnf install -y cc-rpm"):
        provide([COMPILER])


def test_without_a_known_package_manager_the_need_is_named(add_program, root):
    with pytest.raises(SetupError, match="lacks a compiler"):
        provide([COMPILER])
