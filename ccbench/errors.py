"""The error that a user can put right."""


class UserError(ValueError):
    """A mistake in what the user gave: the message names the place, the cause and the remedy.

    The command line prints it and exits 2, and the web app shows it to the visitor as plain text.
    """
