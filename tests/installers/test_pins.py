import re
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

CHECKOUT = Path(__file__).parents[2]
TEXT = (CHECKOUT / "installers" / "requirements.txt").read_text(encoding="utf-8")
LINES = [line for line in TEXT.splitlines() if not line.startswith("#")]
CHOSEN_BY_TORCH = re.compile(r"nvidia-|cuda-|triton")


def everything_required():
    """pyproject.toml's requirements and theirs in turn, as they apply on this machine."""
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pending = [(line, {""}) for line in project["dependencies"]]
    pending += [(line, {""}) for line in project["optional-dependencies"]["dev"]]
    found = set()
    while pending:
        line, extras = pending.pop()
        need = Requirement(line)
        applies = not need.marker or any(need.marker.evaluate({"extra": e}) for e in extras)
        if applies and need not in found and not CHOSEN_BY_TORCH.match(need.name):
            found.add(need)
            pending += [(line, {"", *need.extras}) for line in metadata.requires(need.name) or ()]
    return found


def test_every_line_is_an_exact_version_with_no_address():
    exact = re.compile(r"[a-z0-9-]+==[0-9a-z.]+( ; .+)?")
    assert [line for line in LINES if not exact.fullmatch(line)] == []
    assert "://" not in TEXT


def test_the_pins_satisfy_the_project_and_all_it_depends_on():
    pins = {name: rest.split()[0] for name, rest in (line.split("==", 1) for line in LINES)}
    lines_to_add = {
        f"{name}=={metadata.version(name)}"
        for need in everything_required()
        if (name := canonicalize_name(need.name)) not in pins
        or not need.specifier.contains(pins[name], prereleases=True)
    }
    assert not lines_to_add
