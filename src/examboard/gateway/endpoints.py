"""Choosing the client for a model's HTTP endpoint: chat completions, or the user's own JSON."""

from examboard.errors import ExamboardError
from examboard.gateway.calls import ModelStopped
from examboard.gateway.channel import Transport
from examboard.gateway.keys import secrets_of
from examboard.settings.model import Model


def transport_for(slug: str, model: Model) -> Transport:
    try:
        secrets = secrets_of(slug, model)
    except ExamboardError as error:
        raise ModelStopped(error) from None
    # Importing a client takes a second, which a run served by the cache need not pay.
    if model.answer_path:
        from examboard.gateway.plain_http import PlainEndpoint

        return PlainEndpoint(slug, model, secrets)
    from examboard.gateway.chat import ChatEndpoint

    return ChatEndpoint(slug, model, model.base_url, secrets)
