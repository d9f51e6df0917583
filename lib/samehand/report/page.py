"""Self-contained HTML pages: one file, no network, and users' text always escaped."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from samehand.linkage.tables import DECIDED
from samehand.report.charts import bar_path, on_root_scale, waterfall
from samehand.report.wording import REMINDER, counted, for_moderators, one_in, percent


def render_page(template_name: str, **context: Any) -> str:
    """Renders a template of ``report/templates`` that extends ``base.html``.

    A template fills the blocks ``title`` and ``content``, and may fill ``subtitle``. To inline further files of
    that folder it sets ``styles`` or ``scripts`` to a list of their names; the page's content security policy
    lets no other script run and nothing be fetched. ``notes`` in the context are shown under the title. A page that
    is ``served`` may also ask its own server.
    """
    return _environment().get_template(template_name).render(**context)


def render_macro(template_name: str, macro: str, *arguments: Any) -> Markup:
    """Renders one macro of a template, for a part of a page that is kept and used again."""
    return getattr(_environment().get_template(template_name).module, macro)(*arguments)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("samehand.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(asset=_asset, script_hash=_script_hash, served=False, SIDES="ab", DECIDED=DECIDED)
    environment.globals.update(REMINDER=REMINDER, counted=counted, one_in=one_in, percent=percent)
    environment.globals.update(waterfall=waterfall, bar_path=bar_path, on_root_scale=on_root_scale)
    environment.filters.update(thousands="{:,}".format, whole="{:.0%}".format, minute=_minute)
    environment.filters.update(for_moderators=for_moderators)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    return environment


def _minute(time: str) -> str:
    """Formats an ISO 8601 time in UTC to the minute."""
    return f"{time[:10]} {time[11:16]} UTC"


@cache
def _asset(name: str) -> Markup:
    return Markup(files("samehand.report").joinpath("templates", name).read_text(encoding="utf-8"))


@cache
def _script_hash(name: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(_asset(name).encode()).digest()).decode()
