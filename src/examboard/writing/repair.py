"""Reading a generator's JSON, repaired if need be. A draft is checked afterwards; a verdict is never repaired."""

from collections.abc import Mapping
from typing import Any

import json_repair

from examboard.gateway.calls import Reply
from examboard.gateway.parsing import read_object
from examboard.vocabulary import Status

_LONGEST_WORTH_REPAIRING = 20_000


def read_loosely(reply: Reply) -> Mapping[str, Any]:
    found: object = read_object(reply)
    if found is None and reply.status is Status.ANSWERED and len(reply.text) <= _LONGEST_WORTH_REPAIRING:
        try:
            found = json_repair.loads(reply.text)
        except (ValueError, RecursionError):
            return {}
    return found if isinstance(found, dict) else {}
