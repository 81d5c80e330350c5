"""Builds llama-cpp-python, the one dependency that is compiled for this machine."""

import os

from installers import gpu
from installers.console import SetupError, run, say
from installers.environment import Environment, read_if_present
from installers.gpu import Backend

PACKAGE = "llama-cpp-python"


class LlamaBuild:
    """Has a stamp of its own, so that a change to another pin does not cost a GPU build."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._stamp = environment.folder / "llama.stamp"

    def is_current(self) -> bool:
        backend = gpu.override()
        pin, _, stamped_backend = read_if_present(self._stamp).partition("\n")
        return pin == self._pin() and backend in (None, stamped_backend)

    def install(self) -> None:
        backend = gpu.override() or gpu.detect()
        self._stamp.unlink(missing_ok=True)
        if backend is Backend.CPU:
            self._build_for_cpu()
        elif not self._build_for_gpu(backend):
            say(
                f"the {backend} build failed, so Keepsake will use the CPU. "
                f"To try again later, delete {self._stamp}"
            )
            self._build_for_cpu()
        # The backend that was tried, so that a failing build is not repeated at every start.
        self._stamp.write_text(f"{self._pin()}\n{backend}", encoding="utf-8")

    def _build_for_gpu(self, backend: Backend) -> bool:
        say(f"building llama.cpp for {backend}, which can take half an hour")
        options = f"-DGGML_{backend.name}=on {os.environ.get('CMAKE_ARGS', '')}"
        variables = {"CMAKE_ARGS": options.strip()}
        if backend is Backend.CUDA and (compiler := gpu.cuda_compiler()):
            variables["CUDACXX"] = os.environ.get("CUDACXX", compiler)
        # pip's wheel cache ignores CMAKE_ARGS: it would hand back a CPU build, or keep this one.
        built = self._replace("--no-cache-dir", "--no-binary", PACKAGE, **variables)
        # A build can succeed and then not find the driver's libraries.
        return built and run(self._environment.python("-c", "import llama_cpp"))

    def _build_for_cpu(self) -> None:
        say("building llama.cpp for the CPU, which takes several minutes the first time")
        if not self._replace(CMAKE_ARGS="-DGGML_METAL=off"):
            raise SetupError(f"{PACKAGE} could not be installed; pip's output above says why.")

    def _replace(self, *options: str, **variables: str) -> bool:
        pip, pins = self._environment.pip, self._environment.pins
        # --force-reinstall would reinstall its dependencies too. Twice quiet: it may be absent.
        pip("uninstall", "--yes", "--quiet", "--quiet", PACKAGE)
        return pip("install", "--constraint", pins, *options, PACKAGE, **variables)

    def _pin(self) -> str:
        pins = self._environment.pins.read_text(encoding="utf-8").splitlines()
        return next(pin for pin in pins if pin.startswith(f"{PACKAGE}=="))
