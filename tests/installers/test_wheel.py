from pathlib import Path
from zipfile import ZipFile

import pytest

CHECKOUT = Path(__file__).parents[2]


def test_the_wheel_holds_the_package_its_assets_and_the_command(tmp_path, monkeypatch):
    backend = pytest.importorskip("hatchling.build")
    monkeypatch.chdir(CHECKOUT)
    with ZipFile(tmp_path / backend.build_wheel(str(tmp_path))) as wheel:
        names = set(wheel.namelist())
        [entry_points] = [wheel.read(name) for name in names if name.endswith("entry_points.txt")]

    modules = {file.relative_to("app").as_posix() for file in Path("app").rglob("*.py")}
    assets = {f"keepsake/{file.as_posix()}" for file in Path("assets").rglob("[!.]*.*")}
    assert "keepsake/assets/sample_life/memories.jsonl" in names
    assert modules | assets <= names
    assert all(name.startswith(("keepsake/", "keepsake-")) for name in names)
    assert b"keepsake = keepsake.cli:main" in entry_points
