"""Tells what a person wrote from what WhatsApp put in its place or added to it."""

import re

from keepsake.sources.chats.whatsapp_dates import MARKS

# An iPhone starts all its own wording with this, in any language. Android's must be listed.
OWN_WORDING = "\u200e"

_PLACEHOLDERS = """
    this message was deleted | you deleted this message | null | waiting for this message
    live location shared | image omitted | video omitted | audio omitted | sticker omitted
    gif omitted | document omitted | contact card omitted
    diese nachricht wurde gelöscht | du hast diese nachricht gelöscht | live-standort wird geteilt
    se eliminó este mensaje | este mensaje fue eliminado | eliminaste este mensaje
    ubicación en tiempo real compartida
    ce message a été supprimé | vous avez supprimé ce message
    mensagem apagada | esta mensagem foi apagada | você apagou esta mensagem
    questo messaggio è stato eliminato | hai eliminato questo messaggio
    dit bericht is verwijderd | je hebt dit bericht verwijderd | u hebt dit bericht verwijderd
    ta wiadomość została usunięta | bu mesaj silindi | bu mesajı sildiniz
    pesan ini telah dihapus | pesan ini dihapus | anda menghapus pesan ini
    данное сообщение удалено | это сообщение было удалено | вы удалили данное сообщение
    تم حذف هذه الرسالة | הודעה זו נמחקה | 这条消息已被删除 | 此訊息已刪除 | 삭제된 메시지입니다
    このメッセージは削除されました
"""
_CALLS = """
    missed voice call | missed video call | missed group voice call | missed group video call
    verpasster sprachanruf | verpasster videoanruf | llamada perdida | videollamada perdida
    appel vocal manqué | appel vidéo manqué | chamada de voz perdida | chamada de vídeo perdida
    chiamata vocale persa | videochiamata persa | gemiste spraakoproep | gemiste video-oproep
"""
_PLACEHOLDER, _CALL = (
    frozenset(re.split(r"\s*[|\n]\s*", phrases.strip())) for phrases in (_PLACEHOLDERS, _CALLS)
)
_LONGEST_PHRASE = max(map(len, _PLACEHOLDER | _CALL)) + 1
# People write <sigh> and <b> too, so the brackets must hold a word for "media" or "omitted".
_OMITTED = re.compile(
    r"""<(?=[^<>\n]*?(?:\b(?:(?:multi)?m[eéí]di(?:a|as|en|er|e\w+|á)|medya|omitted|omitido|мед[иі]а\w*)\b
        |وسائط|מדיה|मीडिया|媒体|媒體|多媒|メディア|미디어|สื่อ|πολυμέσ))[^<>\n]{1,60}>(?:\n|\Z)""",
    re.IGNORECASE | re.VERBOSE,
)
_EDITED = re.compile(
    rf"""(?:{OWN_WORDING}<[^<>\n]+
        |<[^<>\n]{{0,40}}(?:was\ edited|wurde\ bearbeitet|editó|editad[ao]|été\ modifié|modificato
            |bewerkt|düzenlendi|diedit|изменено)[^<>\n]{{0,20}}
        )>\Z""",
    re.VERBOSE,
)
_FILE_NAME = r"[^<>\n/]{1,255}\.\w{2,5}"
_IPHONE_FILE = re.compile(rf"<[^<>:：\n]{{2,30}}[:：] ?({_FILE_NAME})>\Z")
_ANDROID_FILE = re.compile(
    rf"""(?: ((?:IMG|VID|PTT|AUD|STK|DOC)-\d{{8}}-WA\d+\.\w*) \ \([^()\n]+\)
           | ({_FILE_NAME}) \ \((?:file\ attached|Datei\ angehängt|archivo\ adjunto|fichier\ joint
               |arquivo\ anexado|file\ allegato|bestand\ bijgevoegd|файл\ добавлен)\)
        ) (?:\n|\Z)""",
    re.VERBOSE,
)
_MAP_LINK = re.compile(r"https://maps\.google\.com/\?q=(-?\d+\.\d+),(-?\d+\.\d+)")


def content(body: str, *, iphone: bool, has_media: bool) -> tuple[str, str]:
    """Return the sender's words and the name of the file they sent. Either may be empty."""
    body, name = body.strip(), ""
    if body.endswith(">") and not _IPHONE_FILE.search(body):
        body = _without_edit_mark(body)
    if body.endswith(">") and (attached := _IPHONE_FILE.search(body)):
        body, name = body[: attached.start()], attached[1]
    elif iphone and OWN_WORDING in body:
        body = _without_iphone_wording(body, has_media)
    if not body.isascii():
        body = body.replace(OWN_WORDING, "").strip(MARKS + " ")
    if body.startswith("<") and (omitted := _OMITTED.match(body)):
        body = body[omitted.end() :]
    elif " (" in body and (attached := _ANDROID_FILE.match(body)):
        body, name = body[attached.end() :], attached[1] or attached[2]
    phrase = _phrase(body)
    return "" if phrase in _PLACEHOLDER or phrase in _CALL else body.strip(), name


def notice(body: str, sender: str | None, *, iphone: bool, has_media: bool) -> str:
    """What WhatsApp says happened, in a line without `content`. Empty for a placeholder."""
    words = " ".join(body.replace(OWN_WORDING, "").strip(MARKS + " \n").split())
    if sender is None:
        return words
    is_marked = iphone and body.lstrip().startswith(OWN_WORDING)
    is_own = is_marked and not has_media and not words.startswith("<")
    phrase = _phrase(words.partition(". ")[0])
    if not words or phrase in _PLACEHOLDER or not (is_own or phrase in _CALL):
        return ""
    # In the sender's place stands the caller, or the chat's name.
    return words if sender in words else f"{words} ({sender})"


def position_in(words: str) -> tuple[float, float] | None:
    link = _MAP_LINK.search(words)
    return (float(link[1]), float(link[2])) if link else None


def _phrase(words: str) -> str:
    return words.lower().rstrip(".。") if len(words) <= _LONGEST_PHRASE else ""


def _without_edit_mark(body: str) -> str:
    edited = _EDITED.search(body)
    return body[: edited.start()].rstrip() if edited else body


def _without_iphone_wording(body: str, has_media: bool) -> str:
    if has_media:
        return body.rpartition(OWN_WORDING)[0]  # What follows is "image omitted".
    is_poll_or_place = f"\n{OWN_WORDING}" in body or "https://" in body
    return "" if body.startswith(OWN_WORDING) and not is_poll_or_place else body
