"""The one error that users are meant to see."""


class InputError(ValueError):
    """The input, the settings or the machine's set-up is at fault. The message says what, where, and what to do."""
