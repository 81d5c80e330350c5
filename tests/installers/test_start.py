"""The real start.py, venv and pip, offline, on a miniature of the checkout."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX layout")

HERE = Path(__file__).parent
INSTALLERS = HERE.parents[1] / "installers"
PYPROJECT = """
[build-system]
requires = []
build-backend = "miniature_backend"
backend-path = ["."]
[project]
"""
KEEPSAKE = """
import json, os, sys, llama_cpp
def main():
    print(json.dumps({"args": sys.argv[1:], "cwd": os.getcwd(), "file": __file__,
                      "llama": llama_cpp.OPTIONS}))
    return 2 if "--wrong" in sys.argv else 0
"""
CPU_BUILD = "-DGGML_METAL=off"


@dataclass
class Machine:
    home: Path
    checkout: Path

    def launch(self, *arguments, **variables):
        # With no package manager or GPU tools on its PATH, the installer leaves this machine alone.
        environment = {
            "PATH": str(self.home / "bin"),
            "HOME": str(self.home),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.home / "packages"),
            "KEEPSAKE_GPU": "cpu",
        }
        return subprocess.Popen(
            [sys.executable, self.checkout / "installers" / "start.py", *arguments],
            cwd=self.home,
            env=environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def start(self, *arguments, status=0, **variables):
        """What the started program printed, and the installer's messages."""
        process = self.launch(*arguments, **variables)
        output, messages = process.communicate()
        assert process.returncode == status, messages
        return json.loads(output) if output else None, messages


def write_project(folder, settings):
    folder.mkdir()
    shutil.copy(HERE / "miniature_backend.py", folder)
    (folder / "pyproject.toml").write_text(PYPROJECT + settings)


@pytest.fixture(scope="module")
def installed_once(tmp_path_factory):
    home = tmp_path_factory.mktemp("home").resolve()
    (home / "bin").mkdir()
    for compiler in ("c++", "xcode-select"):
        (home / "bin" / compiler).symlink_to(shutil.which("echo"))
    write_project(home / "llama", 'name = "llama-cpp-python"')
    shutil.make_archive(str(home / "packages" / "llama_cpp_python-1.0"), "gztar", home, "llama")

    checkout = home / "my checkout"
    write_project(checkout, 'name = "keepsake"\nscripts = {keepsake = "keepsake:main"}\n')
    shutil.copytree(INSTALLERS, checkout / "installers")
    (checkout / "installers" / "requirements.txt").write_text("llama-cpp-python==1.0\n")
    (checkout / "app").mkdir()
    (checkout / "app" / "keepsake.py").write_text(KEEPSAKE)
    return Machine(home, checkout)


@pytest.fixture
def machine(installed_once):
    """Shared to save time, and brought back up to date after whatever the last test did."""
    installed_once.start()
    return installed_once


def test_a_later_start_is_silent_and_passes_on_arguments_folder_and_status(machine):
    seen, messages = machine.start("ask", "two words", "--wrong", status=2)
    assert seen["args"] == ["ask", "two words", "--wrong"]
    assert seen["cwd"] == str(machine.home)
    assert messages == ""


def test_the_test_command_runs_pytest_in_the_checkout(machine):
    (machine.checkout / "app" / "pytest.py").write_text("import keepsake; keepsake.main()")
    seen, _ = machine.start("test", "-k", "vault")
    assert (seen["args"], seen["cwd"]) == (["-k", "vault"], str(machine.checkout))


def test_two_starts_after_a_change_install_once_and_keep_llama(machine):
    with (machine.checkout / "pyproject.toml").open("a") as project:
        project.write("# changed\n")
    starts = [machine.launch(), machine.launch()]
    messages = "".join(start.communicate()[1] for start in starts)
    assert [start.returncode for start in starts] == [0, 0]
    assert messages.count("installing the pinned packages") == 1
    assert "building llama.cpp" not in messages


def test_a_failed_install_says_so_and_the_next_start_carries_on(machine):
    pins = machine.checkout / "installers" / "requirements.txt"
    good = pins.read_text()
    pins.write_text(good + "absent==1\n")
    seen, messages = machine.start(status=1)
    pins.write_text(good)
    assert seen is None
    assert "pip failed" in messages
    assert "Traceback" not in messages

    # As if pip had been killed while unpacking.
    [packages] = machine.checkout.glob(".venv/lib/*/site-packages")
    (packages / "llama_cpp.py").unlink()
    (packages / "llama_cpp_python-1.0.dist-info" / "INSTALLER").unlink()
    assert machine.start()[0]["llama"] == CPU_BUILD


def test_gpu_builds_bypass_the_wheel_cache_and_cpu_builds_use_it(machine):
    assert machine.start(KEEPSAKE_GPU="cuda")[0]["llama"] == "-DGGML_CUDA=on"
    assert machine.start(KEEPSAKE_GPU="")[0]["llama"] == "-DGGML_CUDA=on"
    seen, messages = machine.start(KEEPSAKE_GPU="cpu")
    assert seen["llama"] == CPU_BUILD
    assert "Building wheel for llama" not in messages


@pytest.mark.parametrize("backend", ["vulkan", "metal"], ids=["no build", "no driver"])
def test_a_failed_gpu_build_falls_back_to_the_cpu_once(machine, backend):
    seen, messages = machine.start(KEEPSAKE_GPU=backend)
    assert seen["llama"] == CPU_BUILD
    assert f"the {backend} build failed" in messages
    assert machine.start(KEEPSAKE_GPU=backend)[1] == ""


def test_an_unknown_backend_is_refused(machine):
    _, messages = machine.start(KEEPSAKE_GPU="quantum", status=1)
    assert "cuda, metal, vulkan, cpu" in messages


def test_a_copied_checkout_runs_its_own_code(machine):
    copy = shutil.copytree(machine.checkout, machine.home / "elsewhere", symlinks=True)
    seen, _ = Machine(machine.home, copy).start()
    assert Path(seen["file"]).is_relative_to(copy)


def test_a_linked_environment_is_left_alone(machine):
    other = machine.home / "linked"
    shutil.copytree(machine.checkout, other, ignore=shutil.ignore_patterns(".venv"))
    (other / ".venv").symlink_to(machine.checkout / ".venv")
    assert "Remove the link" in Machine(machine.home, other).start(status=1)[1]
    assert machine.start()[1] == ""


def test_an_old_python_is_told_what_it_needs():
    pretend = (
        "import runpy, sys; sys.version_info = (3, 9, 0);"
        "runpy.run_path(sys.argv[1], run_name='__main__')"
    )
    command = [sys.executable, "-c", pretend, INSTALLERS / "start.py"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "needs Python 3.11 or later" in result.stderr
