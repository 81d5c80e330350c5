"""The desktop window. It reaches the vault only through `keepsake.Vault`."""

from keepsake.ui.app import run

__all__ = ["run"]
