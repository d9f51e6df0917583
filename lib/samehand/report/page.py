"""Self-contained HTML pages: one file, no network, and users' text always escaped."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


def render_page(template_name: str, **context: Any) -> str:
    """Render a template of ``report/templates`` that extends ``base.html``.

    A template fills the blocks ``title`` and ``content``, and may fill ``subtitle``. To inline further files of
    that folder it sets ``styles`` or ``scripts`` to a list of their names; the page's content security policy
    lets no other script run and nothing be fetched. ``notes`` in the context are shown under the title.
    """
    return _environment().get_template(template_name).render(**context)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("samehand.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(asset=_asset, script_hash=_script_hash)
    environment.filters["thousands"] = "{:,}".format
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    return environment


def _asset(name: str) -> Markup:
    return Markup(files("samehand.report").joinpath("templates", name).read_text(encoding="utf-8"))


def _script_hash(name: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(_asset(name).encode()).digest()).decode()
