"""What a request to the desk may say, and the `check` that one asks for."""

import json
from typing import Annotated, Any, Literal, TypeVar

from flask import current_app, g, request
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from werkzeug.exceptions import UnsupportedMediaType

from samehand.errors import InputError
from samehand.record.decisions import Pair
from samehand.review.checking import Answer
from samehand.review.desk.open_run import OpenRun
from samehand.review.scoring_threads import in_turn
from samehand.settings import Settings
from samehand.sources.files.exports import Export
from samehand.sources.settings import PLATFORM_NAME, IngestSettings

LONGEST_NOTE = 2000
Name = Annotated[str, Field(min_length=1, max_length=1000)]


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TwoAccounts(Asked):
    model_config = ConfigDict(extra="ignore")  # Chat programs add to a link's address.
    a: Name
    b: Name


class OneAccount(Asked):
    account: Name


class Searched(Asked):
    q: Name
    exact: bool = False


class Since(Asked):
    after: int = Field(0, ge=0, lt=2**63)


class Decided(Asked):
    a: Name
    b: Name
    verdict: Literal["same", "different", "withdrawn", "open"]
    note: str = Field("", max_length=LONGEST_NOTE)
    run: str | None = Field(None, pattern=r"^\w{1,64}$")


class Checking(Asked):
    watch: bool | list[Name] = False
    prior: float | None = Field(None, gt=0, lt=1)
    platform: str = Field("", pattern=f"^({PLATFORM_NAME.pattern})?$")


class CheckingPosts(Checking):
    posts: list[dict[str, Any]] = Field(min_length=1)
    signals: list[dict[str, Any]] = []


class CheckingForm(Checking):
    account: str = ""
    text: str = ""


Model = TypeVar("Model", bound=Asked)


def opened() -> OpenRun:
    """Returns the run that this request is answered from."""
    if "opened" not in g:
        g.opened = current_app.config["FOLLOWER"].current()
    return g.opened


def from_address(model: type[Model]) -> Model:
    return _read(model, request.args.to_dict())


def from_json(model: type[Model]) -> Model:
    if not request.is_json:
        raise UnsupportedMediaType("Send JSON, with the header Content-Type: application/json.")
    return _read(model, request.get_data())


def asked_pair() -> Pair:
    names = from_address(TwoAccounts)
    return opened().pair(names.a, names.b)


def checked() -> Answer:
    """Answers for the posts of a JSON body, or for a form's file or pasted text."""
    settings: Settings = current_app.config["SETTINGS"]
    asked: Checking
    signals = None
    if request.mimetype == "multipart/form-data":
        asked = _read(CheckingForm, {name: value for name, value in request.form.items() if value.strip()})
        export = _from_form(asked, settings.ingest)
        if (file := request.files.get("signals")) and file.filename:
            signals = Export(file.filename, file.read(), settings.ingest)
    else:
        asked = from_json(CheckingPosts)
        export = _as_export(asked.posts)
        if asked.signals:
            signals = Export("signals", "\n".join(map(json.dumps, asked.signals)).encode(), IngestSettings())
    check = settings.check.model_copy(update={"prior": asked.prior or settings.check.prior})
    settings = settings.model_copy(update={"check": check, "ingest": export.settings})
    return in_turn(opened().checker.answer, export, asked.watch, settings, signals, asked.platform)


def _from_form(form: CheckingForm, settings: IngestSettings) -> Export:
    files = [file for file in request.files.getlist("file") if file.filename]
    if len(files) + bool(form.text) != 1:
        raise InputError("Paste some posts, or choose one file, but not both.")
    if files:
        return Export(str(files[0].filename), files[0].read(), settings)
    if not form.account:
        return Export("The pasted text", form.text.encode(), settings.model_copy(update={"encoding": "utf-8"}))
    return _as_export([{"account": form.account, "text": line} for line in form.text.splitlines() if line.strip()])


def _as_export(posts: list[dict[str, Any]]) -> Export:
    return Export("The list of posts", "\n".join(map(json.dumps, posts)).encode(), IngestSettings(format="jsonl"))


def _read(model: type[Model], given: dict[str, str] | bytes) -> Model:
    try:
        return model.model_validate_json(given) if isinstance(given, bytes) else model.model_validate(given)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'The body'}: {fault['msg']}." for fault in error.errors()[:3])
        raise InputError(" ".join(faults)) from None
