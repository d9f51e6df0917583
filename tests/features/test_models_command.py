import gzip
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from samehand.errors import InputError
from samehand.features.syntax.training import Effort, train
from samehand.features.syntax.treebanks import PUBLIC_FILES, read_treebank


@pytest.fixture(autouse=True)
def little_effort(monkeypatch):
    monkeypatch.setattr(Effort, "for_words", lambda words: Effort(tokeniser=0, tagger=2, parser=2))


@pytest.fixture
def mirror(tmp_path, toy_treebank, monkeypatch):
    """Serves the English treebank only."""
    for path in PUBLIC_FILES["en"]:
        (tmp_path / "served" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "served" / path).write_text("\n\n".join(toy_treebank))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_models_are_fetched_and_built_into_the_cache_once(command, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMEHAND_CACHE", str(tmp_path / "cache"))
    built = command("models", "en", "--treebanks", mirror)
    assert built.status == 0
    assert "UPOS 100.0, LAS 100.0 on 100 held-back" in built.out + built.err
    assert [file.name for file in (tmp_path / "cache" / "models").iterdir()] == ["en.udpipe"]
    again = command("models", "en", "--treebanks", mirror)
    assert "already there" in again.out + again.err
    failed = command("models", "ar", "--treebanks", mirror)
    assert (failed.status, "could not be fetched" in failed.err) == (2, True)


def test_a_folder_gives_any_language(command, tmp_path, toy_treebank):
    (tmp_path / "xx_toy-ud-test.conllu.gz").write_bytes(gzip.compress("\r\n\r\n".join(toy_treebank).encode()))
    treebank = read_treebank(tmp_path, "xx")
    assert (treebank.training, treebank.held_back) == (toy_treebank[:80], toy_treebank[80:])
    assert command("models", "--treebanks", tmp_path, "--out", tmp_path / "models").status == 0
    assert (tmp_path / "models" / "xx.udpipe").exists()
    refused = command("models", "en", "--treebanks", tmp_path, "--out", tmp_path / "models")
    assert (refused.status, "offers treebanks for xx" in refused.err) == (2, True)


def test_a_bad_treebank_is_refused_with_its_cause(tmp_path, toy_treebank):
    (tmp_path / "en_a-ud-train.conllu").write_text(toy_treebank[0])
    (tmp_path / "ar_a-ud-train.conllu.gz").write_text("not gzip")
    with pytest.raises(InputError, match="holds 1 sentences"):
        read_treebank(tmp_path, "en")
    with pytest.raises(InputError, match="cannot be read as CoNLL-U"):
        read_treebank(tmp_path, "ar")
    with pytest.raises(InputError, match="not valid CoNLL-U"):
        train(["1\tonly\tthree"])
