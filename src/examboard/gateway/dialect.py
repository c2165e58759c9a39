"""The body of a request, in the form that one model has been found to accept."""

from collections.abc import Mapping
from typing import Any

from examboard.gateway.calls import Request

# Hosted endpoints differ in which bounds they refuse. The prompt states them, and the parser checks them.
_BOUNDS = {"minItems", "maxItems", "minLength", "maxLength", "pattern"}


def _without_bounds(schema: Any) -> Any:
    if not isinstance(schema, Mapping):
        return schema
    return {key: _without_bounds(value) for key, value in schema.items() if key not in _BOUNDS}


class Dialect:
    def __init__(self, cap_name: str = "max_tokens", *, keeps_bounds: bool = False) -> None:
        self._cap_name = cap_name
        self._keeps_bounds = keeps_bounds
        self._takes_temperature = True
        self._refused_formats: set[str] = set()
        self._renamed_cap = False

    def body(self, request: Request, max_tokens: int) -> dict[str, Any]:
        body: dict[str, Any] = {"messages": request.messages, self._cap_name: max_tokens}
        if self._takes_temperature:
            body["temperature"] = request.temperature
        if request.schema and "json_schema" not in self._refused_formats:
            schema = request.schema if self._keeps_bounds else _without_bounds(request.schema)
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": request.purpose, "strict": True, "schema": schema},
            }
        elif request.schema and "json_object" not in self._refused_formats:
            body["response_format"] = {"type": "json_object"}
        return body

    def adapt(self, sent: Mapping[str, Any], complaint: str) -> str | None:
        """Stop sending what the endpoint complained of. Returns what changed, or None if nothing can."""
        complaint = complaint.lower()
        if "temperature" in sent and "temperature" in complaint:
            self._takes_temperature = False
            return "takes no temperature, so none is sent"
        if "response_format" in sent and any(w in complaint for w in ("response_format", "json", "schema")):
            self._refused_formats.add(sent["response_format"]["type"])
            return f"takes no {sent['response_format']['type']} format, so the prompt asks for JSON"
        refused = any(w in complaint for w in ("unsupported", "not supported", "unknown", "unrecognized"))
        for name, other in (("max_tokens", "max_completion_tokens"), ("max_completion_tokens", "max_tokens")):
            if refused and name in sent and name in complaint:
                if name == self._cap_name and self._renamed_cap:
                    return None
                self._cap_name, self._renamed_cap = other, True
                return f"takes no {name}, so {other} is sent"
        return None
