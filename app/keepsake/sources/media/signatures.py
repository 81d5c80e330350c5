"""Tells pictures from recordings by their first bytes."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from keepsake.sources.file import File

# HEIC, AVIF and Canon's raw files share MP4's container, under brands of their own.
_STILL_BRANDS = rb"hei[cxms]|hev[cxms]|mif[12]|msf1|avi[fs]"
_PICTURE = re.compile(
    rb"""\xff\xd8\xff | \x89PNG | GIF8[79]a | RIFF....WEBP | II[*+]\0 | MM\0[*+]
       | BM....\0{4} | ....ftyp(?:%b)"""
    % _STILL_BRANDS,
    re.DOTALL | re.VERBOSE,
)
_VIDEO = re.compile(
    rb"""\0...ftyp(?!%b|crx) | \0...(?:moov|mdat|wide)  # MP4, QuickTime, 3GP
       | \x1a\x45\xdf\xa3 | \x30\x26\xb2\x75            # Matroska and WebM; Windows Media
       | RIFF....AVI\  | FLV\x01
       | \0\0\x01\xba | (?:....)?G[\0\x40\x60].{186}(?:....)?G  # MPEG programs and transports"""
    % _STILL_BRANDS,
    re.DOTALL | re.VERBOSE,
)
_SOUND = re.compile(
    rb"""(?:RIFF|RF64)....WAVE | FORM....AIF[FC] | caff\0 | OggS\0 | fLaC[\0\x80] | \#!AMR
       | ID3[\x02-\x04] | \xff[\xe3\xf1-\xf3\xf9-\xfb]  # MP3, AAC""",
    re.DOTALL | re.VERBOSE,
)
_BOXES_BEFORE_DATA = 16


def is_picture(file: "File") -> bool:
    return _PICTURE.match(file.head) is not None


def is_recording(file: "File") -> bool:
    return is_video_container(file) or _SOUND.match(file.head) is not None


def is_video_container(file: "File") -> bool:
    return _VIDEO.match(file.head) is not None


def is_cut_short(file: "File") -> bool:
    """Whether an MP4 or HEIC file ends inside its data, which its preview does not reveal."""
    if file.head[4:8] != b"ftyp":
        return False
    end = 0
    for _ in range(_BOXES_BEFORE_DATA):
        file.stream.seek(end)
        header = file.stream.read(16)
        length = int.from_bytes(header[:4])
        end += int.from_bytes(header[8:]) if length == 1 else length
        # Going past the data would mean unpacking all of it, if the file is in an archive.
        if header[4:8] == b"mdat" or end >= file.size:
            break
    return end > file.size
