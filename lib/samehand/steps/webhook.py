"""Sends each open alert to the user's webhook, once. A message has names and numbers, and no post's text."""

import unicodedata
from typing import Any
from urllib.parse import urlencode, urlsplit

from samehand.record.alerts import Alert
from samehand.record.store import Record
from samehand.report.wording import REMINDER, percent
from samehand.settings import WebhookSettings

RETRIES, BACKOFF_SECONDS = 3, 1.0
_TIMEOUT_SECONDS = 10
_LONGEST_NAME = 100
_FORMS = {"discord.com": "discord", "discordapp.com": "discord", "hooks.slack.com": "slack"}


def send_alerts(record: Record, webhook: WebhookSettings) -> str | None:
    """Sends the alerts that are due. At the first that fails it stops, and returns why; a later call goes on."""
    if not webhook.url:
        return None
    not_due = record.deliveries.not_due()
    for alert in record.alerts.open():
        if alert.id not in not_due and record.deliveries.claim(alert.id):
            # Unless it is asked to wait, Discord reports success for a message that it then fails to save.
            query = {"wait": "true"} if _form(webhook) == "discord" else {}
            record.deliveries.report(alert.id, failure := _post(webhook.url, query, message(alert, webhook)))
            if failure:
                return failure
    return None


def message(alert: Alert, webhook: WebhookSettings) -> dict[str, Any]:
    """Returns the body of the request, in the webhook's form."""
    form, query = _form(webhook), urlencode({"a": alert.account, "b": alert.candidate})
    link = webhook.desk and f"{webhook.desk.rstrip('/')}/pair?{query}"
    probability = alert.match["probability"]

    def words(quoted: str) -> str:
        account, candidate = (quoted.format(_inert(name)) for name in (alert.account, alert.candidate))
        return f"The new account {account} may be the watched account {candidate} ({percent(probability)}). {REMINDER}"

    if form == "discord":  # Code is neither formatted nor linked. The flag 4 turns previews off.
        content = words("`{}`") + (f"\n<{link}>" if link and len(link) < 1500 else "")
        return {"content": content, "allowed_mentions": {"parse": []}, "flags": 4}
    if form == "slack":  # A rich text's elements are never parsed. `text` is what a notification shows.
        elements: list[dict[str, Any]] = [
            {"type": "text", "text": piece, "style": {"code": bool(at % 2)}}
            for at, piece in enumerate(words("`{}`").split("`"))
        ]
        elements += [{"type": "link", "url": link, "text": " Open it at the desk."}] if link else []
        blocks = [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}]
        return {"text": "samehand has a new alert.", "blocks": blocks, "unfurl_links": False, "unfurl_media": False}
    named = {"id": alert.id, "account": alert.account, "candidate": alert.candidate, "raised": alert.raised}
    return named | {"probability": round(probability, 4), "url": link}


def _form(webhook: WebhookSettings) -> str | None:
    address = urlsplit(webhook.url or "")
    host = (address.hostname or "").removeprefix("canary.").removeprefix("ptb.")
    return webhook.form or ("slack" if host in _FORMS and address.path.endswith("/slack") else _FORMS.get(host))


def _inert(name: str) -> str:
    """Returns a name that can neither end its quotation, begin a line, nor turn the text around."""
    shown = ("\ufffd" if unicodedata.category(sign) in ("Cc", "Cf", "Zl", "Zp") else sign for sign in name)
    return "".join(shown).replace("`", "ˋ")[:_LONGEST_NAME]


def _post(url: str, query: dict[str, str], body: dict[str, Any]) -> str | None:
    """Sends `body` to `url`. Returns None, or why it failed, without the address, which is a secret."""
    import requests  # Slow to import, and most folders have no webhook.
    from urllib3 import Retry

    again = [408, 429, 500, 502, 503, 504]
    retry = Retry(RETRIES, allowed_methods=None, status_forcelist=again, raise_on_status=False)
    retry = retry.new(backoff_factor=BACKOFF_SECONDS, retry_after_max=_TIMEOUT_SECONDS)
    with requests.Session() as session:
        session.mount(f"{urlsplit(url).scheme}://", requests.adapters.HTTPAdapter(max_retries=retry))
        try:
            with session.post(
                url, params=query, json=body, timeout=_TIMEOUT_SECONDS, allow_redirects=False, stream=True
            ) as answer:
                return None if answer.status_code < 300 else f"it answered with status {answer.status_code}"
        except requests.RequestException:
            return "it could not be reached"
