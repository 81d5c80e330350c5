"""How much a file may unpack to. Sizes are judged as declared, and reading never passes them."""

from keepsake.sources.file import MEGABYTE, Unreadable

MAX_MEMBERS = 500_000
MAX_NESTING = 3
MAX_EXPANSION = 200
# Up to this size any ratio is harmless.
ALWAYS_ALLOWED_BYTES = 100 * MEGABYTE

UNPACK_IT = "Unpack the archive and import its folder."


class TooManyMembers(Unreadable):
    def __init__(self) -> None:
        super().__init__(f"The archive holds more than {MAX_MEMBERS:,} files. {UNPACK_IT}")


class Allowance:
    """What is left for one file. The archives inside it share this, so nesting gains nothing."""

    def __init__(self, packed_size: int) -> None:
        self._bytes = max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * packed_size)
        self._members = MAX_MEMBERS

    def spend(self, size: int, members: int = 0) -> None:
        if size > self._bytes:
            raise Unreadable(
                f"It would unpack to more than the limit of {MAX_EXPANSION} times its size. "
                f"If you trust it: {UNPACK_IT.lower()}"
            )
        if members > self._members:
            raise TooManyMembers
        self._bytes -= size
        self._members -= members
