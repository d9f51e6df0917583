"""Prints docs/reference/settings.md from the settings' own declarations."""

import json
from collections.abc import Iterator

from samehand.runtime.section import Section
from samehand.settings import Settings

_OPENING = """\
# Settings

A run starts from the defaults below and [what its folder remembers](folder.md#remembered-settings). `--conf FILE`
overrides those, `--set key=value` overrides the file, and a flag overrides both. An unknown key is an error.

```toml
seed = 7

[link]
prior = 0.02
```

`make docs` writes this page from the code.
"""


def page() -> str:
    return "\n".join([_OPENING, *_section("General", "", Settings())])


def _section(title: str, prefix: str, section: Section) -> Iterator[str]:
    fields, values = type(section).model_fields, section.model_dump(mode="json")
    inner = [name for name in fields if isinstance(getattr(section, name), Section)]
    yield f"## {title}\n\n| key | default | meaning |\n|---|---|---|"
    for name, field in fields.items():
        if name not in inner:
            default = "none" if values[name] is None else f"`{json.dumps(values[name], ensure_ascii=False)}`"
            meaning = (field.description or "").replace("|", "\\|")
            yield f"| `{prefix}{name}` | {default} | {meaning} |"
    for name in inner:
        yield ""
        yield from _section(f"{prefix}{name}", f"{prefix}{name}.", getattr(section, name))


if __name__ == "__main__":
    print(page())
