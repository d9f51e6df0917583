"""Alerts on their way to a webhook, which is a server of the tests' own."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from samehand.record import deliveries
from samehand.record.store import Record
from samehand.settings import WebhookSettings
from samehand.steps import webhook
from samehand.steps.webhook import message, send_alerts

NAME = "@everyone <!channel> `[x](https://x.example)\n\u202e"


@pytest.fixture
def record(tmp_path, alert, monkeypatch):
    monkeypatch.setattr(webhook, "BACKOFF_SECONDS", 0)
    record = Record(tmp_path)
    record.alerts.add([alert({"a": NAME, "b": "bob"}, 0.97), alert({"a": "cy", "b": "bob"}, 0.6)])
    return record


def test_each_alert_goes_out_once_through_failures_and_among_rival_senders(record, receiver, alert):
    receiver.statuses += [503, 429]
    hook = WebhookSettings(url=receiver.url, desk="https://review.example/desk")
    with ThreadPoolExecutor(3) as senders:
        assert set(senders.map(lambda _: send_alerts(Record(record.folder), hook), range(3))) == {None}
    record.alerts.add([alert({"a": "cy", "b": "bob"}, 0.8)])  # The next run finds it again.
    send_alerts(record, hook)
    first, second = sorted(receiver.taken, key=lambda body: body["id"])
    assert (first["account"], second.pop("raised")) == (NAME, record.alerts.all()[1].raised)
    link = "https://review.example/desk/pair?a=cy&b=bob"
    assert second == {"id": 2, "account": "cy", "candidate": "bob", "probability": 0.6, "url": link}


def test_an_alert_that_was_not_taken_is_sent_later(record, receiver, monkeypatch):
    monkeypatch.setattr(deliveries, "PAUSE_SECONDS", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        nowhere = WebhookSettings(url=f"http://127.0.0.1:{deaf.getsockname()[1]}/secret")
        assert send_alerts(record, nowhere) == "it could not be reached"
    receiver.statuses += [500] * (webhook.RETRIES + 1)
    assert send_alerts(record, WebhookSettings(url=receiver.url)) == "it answered with status 500"
    assert (receiver.taken, list(record.deliveries.failures())) == ([], [1])
    assert send_alerts(record, WebhookSettings(url=receiver.url)) is None
    assert ([body["id"] for body in receiver.taken], record.deliveries.failures()) == ([1, 2], {})


def test_a_name_is_inert_in_discord_and_slack(record):
    """Nothing is sent here: the addresses only choose the form."""
    first, shown = record.alerts.open()[0], "@everyone <!channel> ˋ[x](https://x.example)\ufffd\ufffd"
    discord = message(first, WebhookSettings(url="https://discord.com/api/webhooks/1/x"))
    assert discord["content"].split("`")[1::2] == [shown, "bob"]
    assert (discord["allowed_mentions"], "(97%)" in discord["content"]) == ({"parse": []}, True)
    slack = message(first, WebhookSettings(url="https://hooks.slack.com/services/x"))
    elements = slack.pop("blocks")[0]["elements"][0]["elements"]
    assert [own["text"] for own in elements if own["style"]["code"]] == [shown, "bob"]
    assert ({own["type"] for own in elements}, "channel" in json.dumps(slack)) == ({"text"}, False)


def test_the_desk_sends_to_the_folder_s_webhook_and_says_when_it_fails(serve, command, out, receiver, alert, leads):
    assert command("settings", out, "--set", "webhook.url=example.org").status == 2
    assert command("settings", out, "--set", f"webhook.url={receiver.url}", "--set", "webhook.form=discord").status == 0
    receiver.statuses.append(404)
    Record(out).alerts.add([alert(leads[1], 0.9), alert(leads[2], 0.8)])
    client = serve(out).client
    assert leads[2]["a"] in receiver.next()["content"]
    assert receiver.paths == ["/hook?wait=true"]
    assert (
        client.get("/api/run").json["trouble"]
        == "The webhook has not taken 1 alert yet, as it answered with status 404."
    )
