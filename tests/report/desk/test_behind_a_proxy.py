"""The systemd unit's command behind conf/nginx.conf, in real nginx with HTTPS. Only paths and ports are changed."""

import shlex
import shutil
import socket
import subprocess
import sys
from configparser import ConfigParser
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import requests
from playwright.sync_api import expect

from samehand.record.store import Record

pytestmark = pytest.mark.slow
CONF = Path(__file__).parents[3] / "conf"


@pytest.fixture
def proxied(out, command, tmp_path):
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("no nginx")
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        inner, outer = one.getsockname()[1], other.getsockname()[1]
    changes = {"8765": inner, "listen 443": f"listen 127.0.0.1:{outer}", "/etc/samehand": tmp_path}
    changes |= {"/srv/chat/samehand": out, "/opt/samehand/.venv/bin/": f"{sys.executable} -m "}

    def local(name):
        text = (CONF / name).read_text()
        for shipped, own in changes.items():
            text = text.replace(shipped, str(own))
        return text

    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out certificate.pem"
    subject = "-subj /CN=desk -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"openssl {certificate} {subject}".split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "passwords").write_text("kim:{PLAIN}secret\nauditor:{PLAIN}secret\n")
    token = command("reviewers", out, "add", "gateway", "--proxy").out.strip()
    (tmp_path / "proxy-token.conf").write_text(f'proxy_set_header Authorization "Bearer {token}";')
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    whole = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {spools}\n{local('nginx.conf')} }}"
    (tmp_path / "nginx.conf").write_text(whole)
    (unit := ConfigParser()).read_string(local("samehand-desk.service"))
    with ExitStack() as running:
        proxy = [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
        for arguments in (proxy, shlex.split(unit["Service"]["ExecStart"])):
            process = running.enter_context(subprocess.Popen(arguments, stdout=subprocess.PIPE))
            running.callback(process.terminate)
        assert process.stdout.readline().startswith(b"The review desk is at")

        def ask(method, path, **options):
            with requests.Session() as session:
                session.trust_env = False
                return session.request(method, address + path, verify=tmp_path / "certificate.pem", **options)

        address = f"https://127.0.0.1:{outer}/"
        yield SimpleNamespace(address=address, ask=ask)


def test_the_proxy_names_the_reviewer_and_nobody_else_can(proxied, visit, command, out, leads):
    command("reviewers", out, "add", "auditor", "--read-only")
    bot = {"Authorization": f"Bearer {command('reviewers', out, 'add', 'modbot').out.strip()}"}
    kim = {"username": "kim", "password": "secret"}
    address = f"{proxied.address}desk/pair?{urlencode(leads[1])}"
    page = visit(address, 390, ignore_https_errors=True, http_credentials=kim)
    page.wait_for_function("() => panel.pair")
    page.get_by_role("button", name="Same person").click()
    expect(page.locator("#history")).to_contain_text("kim")
    page.locator("#pair h2 a").first.click()
    expect(page.locator("#live")).to_contain_text("confirmed 1 other account")

    def decide(path, pair, **options):
        headers = {"X-Forwarded-User": "lee", "Host": "review.example.org"} | options.pop("headers", {})
        return proxied.ask("POST", path, json=pair | {"verdict": "same"}, headers=headers, **options).status_code

    assert decide("desk/api/decide", leads[2], auth=("kim", "secret")) == 200
    assert decide("api/decide", leads[3], headers=bot) == 200
    assert [decide(path, leads[4]) for path in ("desk/api/decide", "api/decide")] == [401, 401]
    assert decide("desk/api/decide", leads[4], auth=("kim", "wrong")) == 401
    assert decide("desk/api/decide", leads[4], auth=("auditor", "secret")) == 403
    assert decide("desk/api/decide", leads[4], auth=("kim", "secret"), headers={"Origin": "https://x.example"}) == 403
    assert proxied.ask("GET", "desk/api/queue", auth=("auditor", "secret")).status_code == 200
    assert [row.reviewer for row in Record(out).decisions.all()] == ["kim", "kim", "modbot"]
