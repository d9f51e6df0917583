"""Gives an account that was checked at the desk the letter case that the exports turn out to have."""

from collections import defaultdict

from samehand.privacy.clearing import StoredNames
from samehand.privacy.local_names import LocalNames
from samehand.privacy.terms import Privacy
from samehand.record.store import Record


class _Respelt(StoredNames):
    def __init__(self, privacy: Privacy, spellings: dict[str, str]) -> None:
        super().__init__(privacy)
        self._spellings = spellings

    def account(self, name: str) -> str | None:
        return super().account(self._spellings.get(name, name))


def respell(record: Record, privacy: Privacy, names: LocalNames) -> bool:
    """Renames in the record each typed name that just one of the accounts fits. Returns whether there was any.

    The desk has already done so for the accounts that its run had. A bot's names are exact, and stay.
    """
    typed = [name for name in record.checks.kept_accounts() if not record.pushed.of(name)]
    alike = defaultdict(list)
    for account in names.accounts if typed else ():
        alike[account.casefold().removeprefix("@")].append(account)
    fitting = {name: alike[name.casefold()] for name in typed if name not in names.accounts}
    if spellings := {name: found[0] for name, found in fitting.items() if len(found) == 1}:
        record.rewrite(_Respelt(privacy, spellings))
    return bool(spellings)
