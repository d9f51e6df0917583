"""Whom the desk lets in, and under which name."""

import pytest

from samehand.record.store import Record


def bearer(token, **headers):
    return {"Authorization": f"Bearer {token}", **{name.replace("_", "-"): value for name, value in headers.items()}}


def test_every_address_needs_a_token_and_an_own_host_and_site(serve, out, leads):
    desk = serve(out, allowed_hosts=["review.example"])
    stranger = desk.app.test_client()
    for rule in desk.app.url_map.iter_rules():
        path = rule.rule if not rule.arguments else "/groups"
        for method in rule.methods:
            for headers in ({}, bearer("wrong"), bearer("")):
                answer = stranger.open(path, method=method, query_string=leads[1], headers=headers)
                assert (answer.status_code, leads[1]["a"] in answer.text) == (401, False)

    def status(**headers):
        decision = leads[1] | {"verdict": "same"}
        return stranger.post("/api/decide", json=decision, headers=bearer(desk.token, **headers)).status_code

    for foreign in (
        {"Host": "other.example"},
        {"Host": "review.example.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:81"},
        {"Sec_Fetch_Site": "same-site"},
        {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"},
    ):
        assert status(**foreign) == 403
    assert desk.client.get("/api/decisions").json == {"decisions": []}
    assert {status(Host="review.example:8443"), status(Origin="https://review.example"), status()} == {200}
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert desk.client.get("/pairs", headers=link).status_code == 200
    assert desk.client.get("/pairs", headers=link | {"Sec-Fetch-Dest": "iframe"}).status_code == 403


def test_a_token_is_made_exchanged_for_a_cookie_and_revoked(serve, command, out):
    browser = serve(out).app.test_client()
    token = command("reviewers", out, "add", "Kim Ó").out.strip()
    assert token.encode() not in (out / "record.sqlite").read_bytes()
    assert command("reviewers", out).out.startswith("Kim Ó\t")
    answer = browser.get(f"/pair?a=x&token={token}&b=y", headers={"X-Forwarded-Proto": "https"})
    assert answer.location == "./pair?a=x&b=y"
    assert {"HttpOnly", "SameSite=Lax", "Secure"} <= set(answer.headers["Set-Cookie"].split("; "))
    assert browser.get("/api/run").json["reviewer"] == "Kim Ó"
    browser.post("/sign-out")
    assert browser.get("/api/run").status_code == 401
    assert browser.post("/trust", data={"token": f" {token} "}).location == "./trust"
    assert browser.get("/trust").status_code == 200
    assert command("reviewers", out, "revoke", "kim ó").status == 0
    assert browser.get("/api/run").status_code == 401


def test_only_a_proxy_s_token_may_name_the_reviewer(serve, out):
    client = serve(out, user_header="X-User").client
    proxy, own = Record(out).reviewers.add("gateway", proxy=True), Record(out).reviewers.add("kim")

    def reviewer(token, **headers):
        return client.get("/api/run", headers=bearer(token, **headers)).json.get("reviewer")

    assert reviewer(proxy, X_User="Zoë".encode().decode("latin-1")) == "Zoë"
    assert [reviewer(own, X_User="lee"), reviewer(proxy), reviewer("wrong", X_User="lee")] == ["kim", None, None]


def test_a_read_only_token_changes_nothing(serve, command, out, leads):
    desk, headers = serve(out), bearer(command("reviewers", out, "add", "auditor", "--read-only").out.strip())
    before = Record(out).revision()
    for rule in (rule for rule in desk.app.url_map.iter_rules() if rule.rule not in ("/api/check", "/sign-out")):
        for method in rule.methods - {"GET", "HEAD", "OPTIONS"}:
            path = rule.rule if not rule.arguments else "/trust"
            assert desk.client.open(path, method=method, json=leads[1], headers=headers).status_code == 403
    assert desk.client.get("/case", query_string=leads[1], headers=headers).status_code == 200
    assert Record(out).revision() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["reviewers", "add", "KIM"], "has a token already"),
        (["reviewers", "add", " "], "printable characters"),
        (["reviewers", "add"], "Name the reviewer"),
        (["reviewers", "revoke", "lee"], "has no token"),
        (["serve", "--allow-host", "*.example"], "one host name"),
        (["serve", "--upload-limit", "0"], "from 0.01"),
        (["serve", "--port", "70000"], "Cannot listen"),
        (["case", "nobody", "else"], "no account 'nobody'"),
    ],
)
def test_a_slip_gets_one_message(command, out, arguments, cause):
    Record(out).reviewers.add("kim")
    done = command(arguments[0], out, *arguments[1:])
    assert (done.status, cause in done.err) == (2, True)
