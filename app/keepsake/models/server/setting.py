"""The saved choice of a server, in a file that only the person's account can read."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

from keepsake.errors import ModelError
from keepsake.models.server.address import api_root, checked_key
from keepsake.records import ModelServer


@dataclass(frozen=True, slots=True)
class Setting:
    address: str
    model: str
    upkeep: bool
    context_size: int
    key: str = field(repr=False)

    @property
    def public(self) -> ModelServer:
        return ModelServer(self.address, self.model, self.upkeep, bool(self.key))


def read(file: Path) -> Setting | None:
    try:
        # Accounts may share a models folder, and none decides where another's memories go.
        if os.name == "posix" and file.stat().st_uid != os.getuid():
            return None
        saved = json.loads(file.read_bytes())
        return Setting(
            api_root(saved["address"]),
            str(saved["model"]),
            saved["upkeep"] is True,
            int(saved["context_size"]),
            checked_key(saved["key"]),
        )
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, ModelError):
        raise ModelError(
            f"The model server's setting in {file} cannot be read. "
            "Choose the server again, or a built-in model."
        ) from None


def write(file: Path, setting: Setting | None) -> None:
    try:
        if setting is None:
            if file.exists():
                file.unlink()
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        # Private from its first byte, and replaced whole, as others read it without a lock.
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder, file.name)
            draft.touch(mode=0o600)
            draft.write_text(json.dumps(asdict(setting)), encoding="ascii")
            draft.replace(file)
    except OSError as error:
        raise ModelError(f"The choice of model server could not be saved: {error}") from error
