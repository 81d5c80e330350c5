"""A recording's original, opened for playing. It is never copied to disk."""

from contextlib import ExitStack
from io import SEEK_END, BytesIO

from PySide6.QtCore import QIODevice, QObject

from keepsake.records import Memory
from keepsake.vault import Vault

# An archive unpacks from the start for every step back, so all but the largest are held whole.
MOST_HELD = 256 * 1024 * 1024
_STRIDE = 4 * 1024 * 1024


class Original:
    """Opening it may take long, so that is not for the UI thread."""

    def __init__(self, vault: Vault, memory: Memory) -> None:
        self.path: str | None = None
        with ExitStack() as stack:
            self.stream = stream = stack.enter_context(vault.media.open(memory.id))
            if str(getattr(stream, "name", "")) == memory.source:
                self.path = memory.source
            elif len(content := stream.read(MOST_HELD + 1)) <= MOST_HELD:
                self.stream = BytesIO(content)
            self.size = self.stream.seek(0, SEEK_END)
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()


class Device(QIODevice):
    """Lets the player's own threads read an original that has no path."""

    def __init__(self, original: Original, parent: QObject) -> None:
        super().__init__(parent)
        # Set before the player is stopped, which waits for a read that is under way.
        self.abandoned = False
        self._original = original
        self.open(QIODevice.OpenModeFlag.ReadOnly | QIODevice.OpenModeFlag.Unbuffered)

    def size(self) -> int:
        return self._original.size

    def atEnd(self) -> bool:
        # The player takes an empty read for a delay, and would try again for ever.
        return self.abandoned or self.pos() >= self.size()

    def readData(self, length: int) -> bytes:
        stream, position = self._original.stream, min(self.pos(), self.size())
        try:
            if position < stream.tell():
                stream.seek(0)
            while stream.tell() < position and not self.abandoned:
                stream.seek(min(position, stream.tell() + _STRIDE))
            return b"" if self.abandoned else stream.read(length)
        except Exception:  # A drive was unplugged, or the archive is damaged: it plays no further.
            self.abandoned = True
            return b""
