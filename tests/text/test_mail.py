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
        "Il giorno 2 apr 2021, alle ore 09:00, Bo ha scritto:\n\ntea?",
        "Le 2 avr. 2021 à 09:00, Bo <bo at example.org> a\nécrit :\n\ntea?",
        "2021年4月2日(金) 9:00 Bo <bo@example.org>:\n\ntea?",
        "пт, 2 апр. 2021 г. в 09:00, Bo <bo@example.org>:\ntea?",
        "On 2 Apr 2021, Bo wrote:\ntea?\n\nOn 1 Apr 2021, Cy wrote:\n> milk?\nsugar?",
        "On 2 April 2021 at 09:00, Bo wrote:\n| tea?\n|\n| milk?",
        "Bo <bo@example.org> writes:\n: tea?",
        "Mnamo 2 Apr 2021, saa 09:00, Bo aliandika:\n\ntea?",
        "-----Messaggio originale-----\ntea?",
        "\t[[alternative HTML version deleted]]",
        "-.-.-.-.-.-.-.-.-.-.-.-.-\ntea mailing list -- Read the FAQ",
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
    "above",
    [
        "On Fri, 2 Apr 2021, Bo wrote:\n[snip]\n> tea?",
        "On Fri, 2 Apr 2021, Bo wrote:\n\n[...]",
        "On Fri, 2 Apr 2021, Bo wrote:\n\n    tea?\n    or not?",
        "On Mon, Feb 28, 2022 at 11:06 AM Bo Li\n<bo at example.org> wrote:\n>\n> tea?",
        "2021/4/2 Bo Li Wei Longname <bo@example.org>\n\n> tea?",
        "-----Original Message-----\nFrom: Bo\nSent: Friday\nSubject: tea\n\n> tea?",
        '>>>>> "Bo" == Bo <bo@example.org> writes:\n\n    Bo> tea?\n    Bo>\n    >> milk?',
        "| tea?\n| > milk?",
        ": tea?",
        "On 2 Apr 2021, Bo wrote:\n|tea?",
        "Bo Li> tea?",
        "Sent from my iPhone",
    ],
)
def test_an_answer_under_a_quotation_stays(above):
    assert own_mail(f"{above}\n\nYes, please.\n") == "Yes, please."


def test_what_only_looks_like_a_quotation_stays():
    text = "| tea | milk |\n:) so x>3\nThe log of 2021-04-02 10:00 has:\nno tea\nR 2.15.2 writes:\nno milk"
    assert own_mail(text) == text
    assert own_mail("On 2 Apr 2021, Bo wrote:\n\nHello Bo,\n\n> tea?\nYes.") == "Hello Bo,\n\nYes."


@pytest.mark.parametrize(
    "text",
    [
        "I wrote on 10/8/01 that we could not make any tea at all, and so asked:\nwhy?",
        "The manual says:\n> boil it\nand so I did",
        "Title\n--\ntext",
        "From: here\nto there",
        "a\n" + "_" * 30 + "\nb",
    ],
)
def test_other_posts_stay_as_they_are(text):
    assert without_mail_parts(text) == text


def test_the_answered_mail_tells_a_quotation_with_an_unknown_mark():
    assert own_mail("# is the kettle on or not\nIt is on.", "Hello, is the kettle\non or not?") == "It is on."


def test_other_credits():
    assert own_mail("Yes.\n\n>>> Bo <bo@example.org> 04/02/21 9:00 AM >>>\ntea?") == "Yes."
    assert own_mail("On 2 Apr 2021, Bo wrote:\n" + "so\n" * 8 + "> tea?\nYes.") == "so\n" * 8 + "Yes."
