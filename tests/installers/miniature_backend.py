"""A build backend for stand-ins of Keepsake and llama-cpp-python that install in a moment."""

import os
import tomllib
from pathlib import Path
from zipfile import ZipFile


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    """llama-cpp-python: remembers its build options, and has no Vulkan or working Metal."""
    options = os.environ.get("CMAKE_ARGS", "")
    if "VULKAN=on" in options:
        raise RuntimeError("Could NOT find Vulkan")
    module = "raise OSError('no driver')" if "METAL=on" in options else f"OPTIONS = {options!r}"
    return write_wheel(wheel_directory, {"llama_cpp.py": module})


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    return write_wheel(wheel_directory, {"keepsake.pth": str(Path("app").resolve())})


def write_wheel(folder, files):
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    stem = f"{project['name'].replace('-', '_')}-1.0"
    scripts = [f"{name} = {target}" for name, target in project.get("scripts", {}).items()]
    metadata = {
        "METADATA": f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1.0\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "\n".join(["[console_scripts]", *scripts]),
    }
    files = files | {f"{stem}.dist-info/{name}": text for name, text in metadata.items()}
    files[f"{stem}.dist-info/RECORD"] = "".join(f"{name},,\n" for name in files)
    name = f"{stem}-py3-none-any.whl"
    with ZipFile(Path(folder, name), "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return name
