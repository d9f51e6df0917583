"""The one error that users are meant to see."""


class InputError(ValueError):
    """The input, the settings or the machine's set-up is at fault. The message says what, where, and what to do."""

    status = 2
    """The exit status of a command that ends with it."""


def raise_input_error_within(error: Exception) -> None:
    """Raises the InputError of a task again, which reaches the driver only as text in Spark's own exception."""
    _, raised, message = str(error).rpartition(f"{InputError.__module__}.{InputError.__name__}: ")
    if raised:
        raise InputError(message.splitlines()[0]) from None
