"""The body of a request, in the form that one model has been found to accept."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from examboard.gateway.calls import Request
from examboard.prompting import Message

# Hosted endpoints differ in which bounds they refuse. The prompt states them, and the parser checks them.
_BOUNDS = {"minItems", "maxItems", "minLength", "maxLength", "pattern"}
_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_SMALLEST_CAP = 64
# Some endpoints give no more.
_TOP_LOGPROBS = 5


def _without_bounds(schema: Any) -> Any:
    if not isinstance(schema, Mapping):
        return schema
    # A field may itself be called `pattern`, and then its value is a schema.
    return {k: _without_bounds(v) for k, v in schema.items() if k not in _BOUNDS or isinstance(v, Mapping)}


def _with_images(messages: Sequence[Message], images: Sequence[str]) -> list[Mapping[str, Any]]:
    place = next(index for index, message in enumerate(messages) if message["role"] == "user")
    parts: list[dict[str, Any]] = [{"type": "image_url", "image_url": {"url": image}} for image in images]
    parts.append({"type": "text", "text": messages[place]["content"]})
    return [*messages[:place], {"role": "user", "content": parts}, *messages[place + 1 :]]


class Dialect:
    def __init__(self, cap_name: str, *, keeps_bounds: bool) -> None:
        self.changes: list[str] = []
        self._first_cap_name = self._cap_name = cap_name
        self._keeps_bounds = keeps_bounds
        self._largest_cap = 2**31
        self._refused: set[str] = set()

    def body(self, request: Request, max_tokens: int) -> dict[str, Any]:
        body: dict[str, Any] = {"messages": request.messages, self._cap_name: min(max_tokens, self._largest_cap)}
        first, *others = request.messages
        if "system" in self._refused and first["role"] == "system":
            merged = {"role": "user", "content": f"{first['content']}\n\n{others[0]['content']}"}
            body["messages"] = [merged, *others[1:]]
        if request.images:
            body["messages"] = _with_images(body["messages"], request.images)
        if request.logprobs and "logprobs" not in self._refused:
            body |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
        if "temperature" not in self._refused:
            body["temperature"] = request.temperature
        if request.schema and "json_schema" not in self._refused:
            schema = request.schema if self._keeps_bounds else _without_bounds(request.schema)
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": request.purpose, "strict": True, "schema": schema},
            }
        elif request.schema and "json_object" not in self._refused:
            body["response_format"] = {"type": "json_object"}
        return body

    def adapt(self, sent: Mapping[str, Any], complaint: str) -> bool:
        """Stop sending what the endpoint complained of. Returns whether the request is worth sending again."""
        complaint = complaint[:4000].lower()
        change = self._drop(sent, complaint) or self._change_cap(sent, complaint)
        if change and change not in self.changes:
            self.changes.append(change)
        return change is not None

    def _drop(self, sent: Mapping[str, Any], complaint: str) -> str | None:
        if "logprobs" in sent and re.search("log.?prob", complaint):
            self._refused.add("logprobs")
            return "no log-probabilities are asked for"
        if "temperature" in sent and "temperature" in complaint:
            self._refused.add("temperature")
            return "no temperature is sent"
        if "response_format" in sent and re.search(r"response_?format|json.(schema|object|mode)|schema", complaint):
            self._refused.add(sent["response_format"]["type"])
            return f"no {sent['response_format']['type']} format is sent"
        about_system = re.search(r"system (role|message|prompt)|'system'|developer instruction", complaint)
        if sent["messages"][0]["role"] == "system" and about_system and re.search("support|enabled", complaint):
            self._refused.add("system")
            return "the instructions go in the user's turn"
        return None

    def _change_cap(self, sent: Mapping[str, Any], complaint: str) -> str | None:
        name = next(name for name in _OTHER_CAP if name in sent)
        window = re.search(r"maximum context length is (\d+)", complaint)
        limits = [int(window[1]) // 2] if window else []
        if not window and name in complaint:
            limits = [int(number) for number in re.findall(r"(?<![\w.-])\d+(?![\w-])", _message(complaint))]
        if smaller := [limit for limit in limits if _SMALLEST_CAP <= limit < sent[name]]:
            self._largest_cap = min(self._largest_cap, max(smaller))
            return f"replies are capped at {self._largest_cap} tokens"
        refused = re.search("unsupported|not supported|unknown|unrecognized|not permitted", complaint)
        if refused and name == self._first_cap_name and name in complaint:
            self._cap_name = _OTHER_CAP[name]
            return f"{self._cap_name} is sent for {name}"
        return None


def _message(complaint: str) -> str:
    """Without the status code that some bodies repeat."""
    return re.sub(r'"(code|status)":\s*\d+', "", complaint)
