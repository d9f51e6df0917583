"""Input that is nested past the limit."""

import io
import json
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.errors import InputError
from samehand.sources.cells.nesting import DEEPEST, JsonDepth

UNDER_A_CAP = """
import resource, sys
from pathlib import Path
from samehand.sources.files.batches import file_rows
from samehand.sources.files.exports import Export
from samehand.sources.rows.rules import Rules
from samehand.sources.settings import IngestSettings
cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + (200 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sorted(Path(sys.argv[1]).iterdir()):
    *_, row = file_rows(Export(path.name, path, IngestSettings()), Rules(IngestSettings()), True)
    print(row.reason or row.detail)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_every_reader_refuses_deep_nesting_under_a_cap_on_memory(tmp_path):
    deep = "[" * 100_000 + "]" * 100_000
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("tea/2024-01-31.json", deep)
    files = {
        "array.json": deep,
        "objects.json": '{\n"a":' * 100_000,
        "lines.jsonl": f'{{"account": "a", "text": "b", "c": {deep}}}',
        "telegram.json": f'{{"type": "personal_chat", "messages": [{{"text": {deep}}}]}}',
        "discord.json": f'{{"channel": {{}}, "messages": [{deep}]}}',
        "mentions.csv": f"account,text,mentions\na,b,{deep}\n",
        "Posts.xml": "<posts>" + "<a>" * 2_000_000,
        "slack.zip": stream.getvalue(),
        "z.mbox": "From a\nFrom: a@x.org\n"
        + "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(500)),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP, tmp_path], capture_output=True, text=True, check=True)
    *refusals, mail = done.stdout.splitlines()
    assert [f"more than {DEEPEST} levels" in told for told in refusals] == [True] * 8
    assert mail == "malformed"  # Anyone can send a mail, so one must not stop an archive.


@given(st.text('[{"\\a', max_size=8), st.integers(1, 9), st.sampled_from([DEEPEST, DEEPEST + 1]))
def test_depth_is_followed_across_pieces_and_strings_do_not_count(text, width, depth):
    value = text
    for _ in range(depth // 2):
        value = {text: [value]}
    spelt, follower = json.dumps([value] if depth % 2 else value).encode(), JsonDepth("it")
    pieces = (follower.checked(spelt[at : at + width]) for at in range(0, len(spelt), width))
    if depth > DEEPEST:
        with pytest.raises(InputError, match="nested"):
            list(pieces)
    else:
        assert b"".join(pieces) == spelt
