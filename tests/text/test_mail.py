import pytest

from samehand.text.mail import own_mail, without_mail_parts
from samehand.text.own_words import own_words


@pytest.mark.parametrize(
    "rest",
    [
        "On Wed, Jan 31, 2024 at 1:00 PM Bo <bo@example.org> wrote:\n> tea?",
        "On Wed, Jan 31, 2024 at 1:00 PM Bo Li Wei Longname <\nbo@example.org> wrote:\n\n> tea?",
        "Am 31.01.2024 um 13:00 schrieb Bo:\n> tea?",
        "On Wed, 31 Jan 2024, Bo wrote:\ntea?",
        "-----Original Message-----\nFrom: Bo\ntea?",
        "From: Bo <bo@example.org>\nSent: Wednesday\nTo: Ana\nSubject: tea?\n\ntea?",
        "________________________________\nVon: Bo\nGesendet: Mittwoch\nAn: Ana\n\ntea?",
        "---------- Forwarded message ---------\ntea?",
        "-- \nBo's Teas Ltd",
        "Sent from my iPhone",
        "_______________________________________________\nTea mailing list\ntea@example.org",
        "-------------- next part --------------\nAn HTML attachment was scrubbed...",
    ],
)
def test_what_follows_a_sender_s_words(rest):
    text = f"Yes, please.\n\n{rest}\n"
    assert own_mail(text) == "Yes, please."
    assert own_words(text.replace("\n", "\r\n"), []).words == 2


def test_answers_between_quotations_stay():
    assert own_mail("Bo writes:\n>tea?\nYes.\n\n> > milk?\n\nNo.\n--\nAna\n") == "Yes.\n\nNo."


@pytest.mark.parametrize(
    "text",
    ["The manual says:\n> boil it\nand so I did", "Title\n--\ntext", "From: here\nto there", "a\n" + "_" * 30 + "\nb"],
)
def test_other_posts_stay_as_they_are(text):
    assert without_mail_parts(text) == text
