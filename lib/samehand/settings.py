"""All settings, and how a file, `--set` and flags add up to them."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError, field_serializer
from pydantic_core import ErrorDetails

from samehand.authorship.settings import AttributeSettings, ClusterSettings, VerifySettings
from samehand.errors import InputError
from samehand.evaluation.settings import EvaluateSettings
from samehand.features.settings import FeaturesSettings
from samehand.graph.settings import GraphSettings
from samehand.kernel.settings import NeighboursSettings
from samehand.linkage.settings import CheckSettings, LinkSettings
from samehand.report.settings import ReportSettings
from samehand.runtime.section import Section
from samehand.runtime.spark.settings import SparkSettings
from samehand.screening.settings import ScreenSettings
from samehand.sources.settings import IngestSettings

_ADDRESS = r"^https?://[\w.:@\[\]-]+(/\S*)?$"


class WebhookSettings(Section):
    url: str | None = Field(None, pattern=_ADDRESS, description="Where `link` and the desk send each new alert.")
    form: Literal["json", "discord", "slack"] | None = Field(
        None, description="The form of the message. Unless set, the address decides."
    )
    desk: str | None = Field(None, pattern=_ADDRESS, description="The desk's address, for a link in each message.")

    @field_serializer("url", when_used="json-unless-none")
    def _hidden(self, url: str) -> str:
        """Hides the address from run.json, since whoever has it can post to the chat."""
        return "(hidden)"


class Settings(Section):
    seed: int = Field(0, ge=0, lt=2**31, description="Seeds every sample, split and model.")
    keep_stages: int = Field(2, ge=1, description="Stored results kept of each stage, the most recently used first.")
    spark: SparkSettings = Field(default_factory=SparkSettings)
    ingest: IngestSettings = Field(default_factory=IngestSettings)
    graph: GraphSettings = Field(default_factory=GraphSettings)
    features: FeaturesSettings = Field(default_factory=FeaturesSettings)
    link: LinkSettings = Field(default_factory=LinkSettings)
    check: CheckSettings = Field(default_factory=CheckSettings)
    webhook: WebhookSettings = Field(default_factory=WebhookSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)
    neighbours: NeighboursSettings = Field(default_factory=NeighboursSettings)
    attribute: AttributeSettings = Field(default_factory=AttributeSettings)
    verify: VerifySettings = Field(default_factory=VerifySettings)
    cluster: ClusterSettings = Field(default_factory=ClusterSettings)
    screen: ScreenSettings = Field(default_factory=ScreenSettings)
    evaluate: EvaluateSettings = Field(default_factory=EvaluateSettings)


def load_settings(conf: Path | None = None, overrides: Iterable[tuple[str, Any]] = ()) -> Settings:
    """Returns the defaults, changed by the TOML file and then by each (dotted key, value) in order."""
    tree: dict[str, Any] = {}
    for key, value in [*_flatten(_read(conf) if conf else {}), *overrides]:
        _assign(tree, key, value)
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        raise InputError(" ".join(_explain(fault) for fault in error.errors())) from None


def parse_assignment(text: str) -> tuple[str, Any]:
    """Splits a `key=value` of the command line. Lists and tables are TOML; the setting's own type reads the rest."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not key:
        raise InputError(f"--set takes key=value, not {text!r}.")
    if not value.startswith(("[", "{", '"')):
        return key, value
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        raise InputError(f'--set {key}: cannot read {value[:80]!r}. Write a list as ["a", "b"].') from None


def setting_names(section: type[Section] = Settings) -> list[str]:
    """Returns every dotted key."""
    names = []
    for name, field in section.model_fields.items():
        inner = field.annotation
        if isinstance(inner, type) and issubclass(inner, Section):
            names += [f"{name}.{key}" for key in setting_names(inner)]
        else:
            names.append(name)
    return names


def _read(conf: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(conf.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings file {conf}: {error.strerror}.") from None
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"The settings file {conf} is not TOML in UTF-8: {error}.") from None


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterable[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _assign(tree: dict[str, Any], key: str, value: Any) -> None:
    # Only two dots are structure: the rest belongs to a map's key, as in spark.conf.spark.ui.port.
    *parents, leaf = key.split(".", 2)
    for parent in parents:
        tree = tree.setdefault(parent, {})
        if not isinstance(tree, dict):
            raise InputError(f"The setting {key} cannot be given: {parent} already has a value.")
    tree[leaf] = value


def _explain(fault: ErrorDetails) -> str:
    key = ".".join(str(part) for part in fault["loc"])
    if fault["type"] != "extra_forbidden":
        return f"The setting {key} cannot be {fault['input']!r}: {fault['msg'].removeprefix('Value error, ')}."
    if isinstance(fault["input"], dict) and fault["input"]:
        key += f".{next(iter(fault['input']))}"
    close = difflib.get_close_matches(key.lower(), setting_names(), n=1)
    advice = f"Did you mean {close[0]}?" if close else "See docs/reference/settings.md."
    return f"There is no setting {key}. {advice}"
