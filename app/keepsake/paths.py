"""Where Keepsake keeps things."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent

# A wheel carries the assets inside the package; a checkout has them at its root.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parents[1] / "assets"


def vault_folder(name: str = "vault") -> Path:
    return _from_environment("KEEPSAKE_VAULT") or (
        platformdirs.user_data_path("keepsake", appauthor=False) / name
    )


def chosen_vault(folder: str | Path | None) -> Path:
    return Path(folder or vault_folder()).expanduser().resolve()


def models_folder() -> Path:
    return _from_environment("KEEPSAKE_MODELS") or (
        platformdirs.user_cache_path("keepsake", appauthor=False) / "models"
    )


def _from_environment(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser() if value else None
