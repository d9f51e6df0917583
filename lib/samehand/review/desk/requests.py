"""What a request to the desk may say."""

from typing import Annotated, Any, Literal, TypeVar

from flask import current_app, g, request
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from werkzeug.exceptions import UnsupportedMediaType

from samehand.errors import InputError
from samehand.record.checks import LAPSE_DAYS, Check
from samehand.record.decisions import Pair
from samehand.review.desk.open_run import OpenRun
from samehand.review.finished_run import UnknownAccountError
from samehand.review.standing import Standing
from samehand.settings import Settings
from samehand.sources.settings import PLATFORM_NAME
from samehand.steps.remembering import with_remembered

LONGEST_NOTE = 2000
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Typed = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
Note = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_NOTE)]
Id = Annotated[int, Field(ge=0, lt=2**63)]
Verdict = Literal["same", "different", "withdrawn", "open"]
_SLIPS = {
    **dict.fromkeys("ab", "Give the names of two accounts."),
    **dict.fromkeys(("account", "q"), "Give an account’s name."),
    **dict.fromkeys(("id", "check", "again"), "This is not the address of a check."),
    "platform": "The platform must be named as it was for the run, in letters and digits.",
    "prior": "The prior must be a share between 0 and 1, such as 0.02.",
}
"""For the fields that a person fills, what to do in the place of pydantic's words."""


class UnknownCheckError(UnknownAccountError):
    def __str__(self) -> str:
        return f"There is no such check. One that nobody kept is deleted after {LAPSE_DAYS} days, or on an erasure."


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TwoAccounts(Asked):
    a: Name
    b: Name
    check: Id = 0


class OneAccount(Asked):
    account: Name


class Searched(Asked):
    q: Name
    exact: bool = False


class Since(Asked):
    after: Id = 0


class Decided(TwoAccounts):
    verdict: Verdict
    note: Note = ""
    run: str | None = Field(None, pattern=r"^\w{1,64}$")


class Noted(TwoAccounts):
    note: Note


class Dismissed(TwoAccounts):
    dismissed: bool = True


class ManyPairs(Asked):
    pairs: list[tuple[Name, Name]] = Field(max_length=500)


class DecidedAll(ManyPairs):
    verdict: Verdict
    note: Note = ""


class Kept(Asked):
    check: Id
    kept: bool


class OpenCheck(Asked):
    id: Id
    a: str = ""
    b: str = ""


class Pasted(Asked):
    account: Typed = ""
    text: str = ""


class OnPlatform(Asked):
    platform: Typed = Field("", pattern=f"^({PLATFORM_NAME.pattern})?$")


class Pushed(OnPlatform):
    posts: list[dict[str, Any]] = Field(min_length=1)


class Checking(OnPlatform):
    watch: bool | list[Name] = False
    prior: float | None = Field(None, gt=0, lt=1)


class CheckingPosts(Checking, Pushed):
    signals: list[dict[str, Any]] = []


class CheckingForm(Checking, Pasted):
    again: Id = 0
    """A check whose posts by `earlier_name` are to be checked as those of `account`."""
    earlier_name: str = ""


AnyAsked = TypeVar("AnyAsked", bound=Asked)


def revision() -> int:
    """Returns the record's revision when this request first asked. Most pages need nothing else of the record."""
    if "revision" not in g:
        g.revision = current_app.config["FOLLOWER"].record.revision()
    return g.revision


def opened() -> OpenRun:
    """Returns the run that this request is answered from."""
    if "opened" not in g:
        g.opened = current_app.config["FOLLOWER"].current(revision())
    return g.opened


def opened_standing() -> Standing:
    return opened().pairs.standing(revision())


def served_settings() -> Settings:
    return with_remembered(current_app.config["SETTINGS"], opened().record, sections=["check"])


def from_address(model: type[AnyAsked]) -> AnyAsked:
    """Reads the query. Chat programs add to a link's address, so only the API refuses what it does not know."""
    is_strict = request.blueprint == "api" and model is not TwoAccounts
    return _read(model, {key: cell for key, cell in request.args.items() if is_strict or key in model.model_fields})


def from_form(model: type[AnyAsked]) -> AnyAsked:
    return _read(model, {name: value for name, value in request.form.items() if value.strip()})


def from_json(model: type[AnyAsked]) -> AnyAsked:
    if not request.is_json:
        raise UnsupportedMediaType("Send JSON, with the header Content-Type: application/json.")
    return _read(model, request.get_data())


def stored_check(number: int) -> Check:
    if not (check := opened().record.checks.get(number)):
        raise UnknownCheckError
    return check


def asked_pair(asked: TwoAccounts | None = None) -> tuple[Pair, Check | None]:
    """Returns the pair that the request names, or else its address, and the check through which it is seen."""
    desk, asked = opened(), asked or from_address(TwoAccounts)
    check = stored_check(asked.check) if asked.check else None
    pair = desk.pairs.named(desk.as_stored(asked.a), desk.as_stored(asked.b), check)
    if not desk.shows(opened_standing(), *pair):
        raise UnknownAccountError("This run has no such pair.")
    return pair, check


def _read(model: type[AnyAsked], given: dict[str, str] | bytes) -> AnyAsked:
    try:
        return model.model_validate_json(given) if isinstance(given, bytes) else model.model_validate(given)
    except ValidationError as error:
        faults = []
        for fault in error.errors()[:3]:
            field = ".".join(map(str, fault["loc"]))
            slip = fault["type"] != "extra_forbidden" and _SLIPS.get(field)
            faults.append(slip or f"{field or 'The body'}: {fault['msg']}.")
        raise InputError(" ".join(dict.fromkeys(faults))) from None
