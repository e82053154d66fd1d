"""The helpers that every script gets. They replace the engine's of the same names."""

from .choosing import select_option, set_checked
from .effects import handle_dialog, one_deed, wait_for_load
from .errors import HelperError
from .files import capture_screenshot, download, list_downloads, upload_file
from .filling import fill_input
from .grids import read_grid
from .navigation import goto_url, new_tab
from .pointer import click, hover
from .reading import outline, page_text
from .signing_in import list_secrets, type_secret
from .traffic import drain_events
from .waits import wait_for_element, wait_for_text

__all__ = [
    "HelperError",
    "capture_screenshot",
    "click",
    "download",
    "drain_events",
    "fill_input",
    "goto_url",
    "handle_dialog",
    "hover",
    "list_downloads",
    "list_secrets",
    "new_tab",
    "one_deed",
    "outline",
    "page_text",
    "read_grid",
    "select_option",
    "set_checked",
    "type_secret",
    "upload_file",
    "wait_for_element",
    "wait_for_load",
    "wait_for_text",
]
