"""The engine loads this file, and its public names join or replace the engine's helpers."""

from browser_harness import helpers as _engine

import transport as _transport
from change_sets import *  # noqa: F403
from helpers import *  # noqa: F403
from routine_steps import *  # noqa: F403
from seller_files import *  # noqa: F403
from store_alerts import *  # noqa: F403
from store_apis import *  # noqa: F403
from store_history import *  # noqa: F403
from store_mail import *  # noqa: F403

_engine._send = _transport.send
