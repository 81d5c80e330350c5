"""Text in the character set that a mail declares for it."""

import reprlib

from keepsake.sources.file import Unreadable

# Labels that Python does not know, or that mail programs use for a larger character set.
_CODECS = {
    "us-ascii": "utf-8",
    "unknown-8bit": "utf-8",
    "x-unknown": "utf-8",
    "iso-8859-1": "cp1252",
    "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
    "gb2312": "gb18030",
    "x-gbk": "gb18030",
    "euc-kr": "cp949",
    "ks_c_5601-1987": "cp949",
    "shift_jis": "cp932",
    "x-sjis": "cp932",
    "windows-31j": "cp932",
    "iso-2022-jp": "iso2022_jp_ext",
}


def decode(data: bytes, charset: str | None) -> str:
    label = (charset or "utf-8").lower()
    try:
        return data.decode(_CODECS.get(label, label), "replace")
    except (LookupError, ValueError) as error:
        raise Unreadable(
            f"The mail is in an unknown character set, {reprlib.repr(label)}."
        ) from error
