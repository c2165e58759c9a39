"""Telling the user's webhook of a failure or of drift. Its address is a secret, and is never shown."""

import json
import os
import urllib.request
from http.client import HTTPException

from examboard.progress import note
from examboard.settings.schema import Settings

_SECONDS = 20


def notify(settings: Settings, event: str, text: str) -> None:
    """Post an event to the webhook, if one is set. `text` is the field that Slack, Teams and Mattermost show."""
    if not settings.webhook_env:
        return
    address = os.environ.get(settings.webhook_env, "").strip()
    if not address.startswith(("http://", "https://")):
        note(f"Warning: {settings.webhook_env} holds no http address, so nobody was told of the {event}.")
        return
    body = json.dumps({"format_version": 1, "event": event, "text": text}).encode()
    try:
        urllib.request.urlopen(
            urllib.request.Request(address, body, {"Content-Type": "application/json"}), timeout=_SECONDS
        ).close()
    except (OSError, ValueError, HTTPException) as error:
        note(f"Warning: the webhook in {settings.webhook_env} failed ({getattr(error, 'code', type(error).__name__)}).")
