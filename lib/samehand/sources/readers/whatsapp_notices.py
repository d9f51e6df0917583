"""What WhatsApp writes in a sender's name, in the language of the exporting phone. The lists are model-written."""

import re
from collections.abc import Container

APP_TEXT = "\u200e"  # iOS sets this before the words that are its own. Android marks nothing.

DELETED = re.compile(
    r"(This message was deleted( by admin.*)?|You deleted this message|Diese Nachricht wurde gelöscht"
    r"|Du hast diese Nachricht gelöscht|Se eliminó este mensaje|Este mensaje fue eliminado|Eliminaste este mensaje"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada|Es[ts]a mensagem foi apagada"
    r"|Você apagou es[ts]a mensagem|Questo messaggio è stato eliminato|Hai eliminato questo messaggio"
    r"|Dit bericht is verwijderd|Je hebt dit bericht verwijderd|Данное сообщение удалено|Вы удалили данное сообщение"
    r"|Bu mesaj silindi|Bu mesajı sildiniz|Pesan ini (telah )?dihapus|Anda (telah )?menghapus pesan ini"
    r"|Ta wiadomość została usunięta|Det här meddelandet (har raderats|raderades)|Це повідомлення видалено"
    r"|تم حذف هذه الرسالة|הודעה זו נמחקה|यह (मैसेज|संदेश) (हटा दिया गया|डिलीट कर दिया गया|मिटाया गया)( है| था)?"
    r"|(这条|此)消息已删除|此訊息已刪除|このメッセージは削除されました)[.。]?"
)
_NOTICE = re.compile(
    r"null|Messages and calls are end-to-end encrypted\..*"
    r"|(image|video|audio|sticker|GIF|document|Contact card|video note) omitted"
    # A location, fixed or live.
    r"|[^\W\d_]+ ?: https://maps\.google\.com/\?q=\S+"
    r"|(?i:live location shared|Live-Standort (wird )?geteilt|ubicación en tiempo real compartida"
    r"|(localisation|position) en direct partagée|localização (em tempo real|atual) (com)?partilhada"
    r"|posizione (in tempo reale|attuale) condivisa|live ?locatie gedeeld|canlı konum paylaşıldı"
    r"|lokasi (terkini|langsung) dibagikan|udostępniono (bieżącą )?lokalizację( na żywo)?"
    # A call.
    r"|Missed (group )?(voice|video) call|Verpasster (Gruppen-?)?(Sprach|Video)anruf"
    r"|(Llamada( de voz)?|Videollamada)( grupal)? perdida|Appel (vocal|vidéo)( de groupe)? manqué"
    r"|(Chamada|Ligação) de (voz|vídeo)( em grupo)? (perdida|não atendida)|(Chiamata vocale|Videochiamata) persa"
    r"|Gemiste? (spraak|video)(oproep|gesprek)|Пропущенный (аудио|видео)звонок|Cevapsız (sesli|görüntülü) arama"
    r"|Panggilan (suara|video) tak terjawab|Nieodebrane połączenie (głosowe|wideo)|مكالمة (صوتية|فيديو) فائتة)"
    # A message that has not been decrypted.
    r"|(Waiting for this message|Warte auf diese Nachricht|Esperando (este|el) mensaje|En attente de ce message"
    r"|Aguardando (esta )?mensagem|In attesa del messaggio|Wachten op dit bericht|Ожидание сообщения)(\. .*|\.)?"
    # A poll, in any language.
    r"|POLL:\n(?s:.*)|[^\W\da-z_]+ ?:\n.*(\n[^\W\da-z_]+ ?: .*\(\d+ [^()]+\))+"
)
_FILE = re.compile(
    r"\A(?:(?:\u200e|(?=(?:IMG|VID|PTT|AUD|STK|DOC)-\d{8}-WA))[^\n]+\.\w{2,5} \([^()\n]+\)"
    r"|[^\n]+ \((?:file attached|Datei angehängt|archivo adjunto|fichier joint|arquivo anexado|ficheiro anexado"
    r"|file allegato|bestand bijgevoegd|файл добавлен|dosya ekli|file terlampir)\))(?:\n|\Z)"
)
_DOCUMENT = re.compile(r"\A[^\n]+\.\w{2,5}\Z")

# A stand-in for media has a message's first line to itself, and the mark of an edit ends its last.
_STAND_IN = re.compile(r"\A(\u200e?)<([^\W\d_][^<>=/\n]{2,60})>(?:\n|\Z)")
_EDIT_MARK = re.compile(r" (\u200e?)<([^\W\d_][^<>=/\n]{2,60})>\Z")
_MEDIA_WORDS = re.compile(
    r"(?i:omitted|attached: .*)$|^(?![a-z]).*(?i:m[eéií]dia|medi[ae]|médi|medya|omitid|omis|omess|oculto|weggelaten)"
    r"|^[^\x00-\u024f]"
)
_EDIT_WORDS = re.compile(
    r"^(?![a-z]).*(?:edited|bearbeitet|edit[óa]|modifi[éc]|bewerkt|düzenlendi|diedit|edytowan|redige|muokat|upraven"
    r"|изменено|отредактировано|змінено|تعديل|נערכה|एडिट|编辑|編輯|編集|수정)"
)


def bracketed(text: str) -> str:
    """Returns the words in angle brackets that stand where the app would set its own, or ""."""
    found = "<" in text and (_STAND_IN.match(text) or _EDIT_MARK.search(text))
    return found[2] if found else ""


def typed_part(text: str, stamp: re.Match[str], common: Container[str]) -> str:
    """Returns a message without what the app put in it. `common` has what many senders have `bracketed`."""
    if stamp["ios"]:
        if text.startswith(APP_TEXT) or (APP_TEXT in stamp["lead"] and " • " + APP_TEXT in text):
            return ""
        if APP_TEXT in stamp["lead"] and APP_TEXT in text:  # A caption stands before the attachment.
            text = _DOCUMENT.sub("", text.rpartition(APP_TEXT)[0].rstrip())
    for place, known in ((_EDIT_MARK, _EDIT_WORDS), (_STAND_IN, _MEDIA_WORDS)) if "<" in text else ():
        if (found := place.search(text)) and (found[1] or found[2] in common or known.search(found[2])):
            text = place.sub("", text)
    text = _FILE.sub("", text)
    return "" if _NOTICE.fullmatch(text) else text
