"""The file dialogs' filters. They only help to find files: what is read goes by content."""

_PHOTOS = "jpg jpeg png heic heif webp"
_VIDEOS = "mp4 mov m4v mkv webm avi 3gp"
_VOICE = "m4a mp3 wav ogg opus flac aac amr"


def _filters(suffixes: dict[str, str]) -> str:
    def patterns(names: str) -> str:
        # Cameras write them in capitals, and some dialogs mind.
        return " ".join(f"*.{name} *.{name.upper()}" for name in names.split()) or "*"

    return ";;".join(f"{title} ({patterns(names)})" for title, names in suffixes.items())


IMPORTED = _filters(
    {
        "All files": "",
        "Photos and videos": f"{_PHOTOS} {_VIDEOS}",
        "Voice notes and recordings": _VOICE,
        "Exports: Takeout, WhatsApp, Telegram, ChatGPT, Claude, Day One": "zip json txt",
        "Mail": "mbox eml",
        "Calendars and contacts": "ics vcf",
        "Notes and documents": "md txt pdf docx html htm csv enex jsonl",
    }
)
ATTACHED = _filters({"Pictures and recordings": f"{_PHOTOS} {_VIDEOS} {_VOICE}", "All files": ""})
