"""The one error that users are shown."""


class UserError(Exception):
    """Bad input from the user. Its message is printed without a traceback."""
