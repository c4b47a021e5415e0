"""Chooses the language of a command's messages, click's own among them."""

import gettext
import os

from lamina.core.messages import CATALOGUES, DOMAIN, ENGLISH, to_translate, use_language
from lamina.core.workspace.config import language_of_messages
from lamina.core.workspace.homes import Homes

# What click says in help and about wrong usage. It asks gettext for these itself, so they only need to be listed.
_FROM_CLICK = (
    to_translate("Usage:"),
    to_translate("Options"),
    to_translate("Commands"),
    to_translate("Show the version and exit."),
    to_translate("default: {default}"),
    to_translate("required"),
    to_translate("Try '{command} {option}' for help."),
    to_translate("Missing argument"),
    to_translate("Missing command."),
    to_translate("Missing option"),
    to_translate("No such command {name!r}."),
    to_translate("No such option {name!r}."),
    to_translate("Option {name!r} does not take a value."),
    to_translate("Invalid value for {param_hint}: {message}"),
    to_translate("Invalid value: {message}"),
    to_translate("{value!r} is not a valid {number_type}."),
    to_translate("{value} is not in the range {range}."),
    to_translate("Error: invalid input"),
)


def choose_language(*, for_a_program: bool) -> None:
    """Use the user's language, unless the output is for a program."""
    language = ENGLISH if for_a_program else language_of_messages(Homes.from_environment().config_file)
    use_language(language)
    gettext.bindtextdomain(DOMAIN, CATALOGUES)
    gettext.textdomain("messages" if language == ENGLISH else DOMAIN)
    if language != ENGLISH:
        os.environ["LANGUAGE"] = language  # the only way to tell gettext's shared functions, which click calls
