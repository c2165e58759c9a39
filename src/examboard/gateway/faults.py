"""What an endpoint's error means: one prompt's fault, a passing one, or a reason to stop."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from examboard.errors import ExamboardError, InputError
from examboard.gateway.calls import Reply, TransientError
from examboard.vocabulary import Status

_OUT_OF_MONEY = re.compile(
    r"insufficient_quota|credit.balance|spend.limit|usage.limits?|billing_error|PerDay", re.IGNORECASE
)
_BLOCKED = re.compile(
    r"content_filter|invalid_prompt|content.policy|content management|bio_policy|cyber_policy|moderation|flagged"
)
_TOO_LONG = re.compile(
    r"context.(length|size|window)|maximum allowed length|Request too large|too long|input token count", re.IGNORECASE
)
_ABOUT_IMAGES = re.compile(r"image|vision\b|multi.?modal|mmproj|content.{0,80}\bstring", re.IGNORECASE)
_BAD_IMAGE = re.compile(
    r"too (large|big|small)|exceed|decod|pars(e|ing)\b|corrupt|unsupported image\b(?!.?(url|input))"
)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_LONGEST_BODY_READ = 20_000


class Rejection(Exception):
    """The endpoint will not take this request as it stands."""

    def __init__(self, code: int, complaint: str) -> None:
        super().__init__(complaint)
        self.code = code
        self.out_of_money = code == 402 or bool(_OUT_OF_MONEY.search(complaint))

    def explained(self, slug: str, url: str, *, sent_secret: bool) -> ExamboardError:
        cause = f"{slug} at {url} answered HTTP {self.code}: {summary(str(self))}"
        if self.out_of_money:
            return ExamboardError(f"{cause}\nThe account's credit or quota is spent. Run again when it has more.")
        if self.code in (401, 403):
            key = "The API key was refused" if sent_secret else "No API key was sent"
            return InputError(f"{cause}\n{key}. Check which variable is named for it, and what that holds.")
        if self.code in (404, 405) or self.code < 400:
            return InputError(f"{cause}\nCheck the model's id and its base URL. Most end in /v1.")
        return ExamboardError(f"{cause}\nCheck the model's settings, and run again.")


def read_error(code: int, body: str, headers: Mapping[str, str]) -> Reply:
    """A fault that belongs to this one prompt is a reply. Any other is raised."""
    body = body[:_LONGEST_BODY_READ]
    if code == 402 and "in_flight_budget" in body:
        code = 429
    elif code == 402 or (code in (400, 403, 429) and _OUT_OF_MONEY.search(body)):
        raise Rejection(code, body)
    if code in (400, 403) and _BLOCKED.search(body):
        return Reply(Status.FILTERED, error=summary(body), billed=0.0)
    too_long = code in (400, 422) and _TOO_LONG.search(body)
    if code == 413 or too_long or (code in (429, 500) and re.search("Request too large|exceed_context_size", body)):
        return Reply(Status.FAILED, error=summary(body), billed=0.0)
    if code in (408, 409, 429) or code >= 500:
        raise TransientError(f"HTTP {code}: {summary(body)}", _wait(headers, body), code=code)
    raise Rejection(code, body)


def read_image_error(code: int, body: str) -> Reply | None:
    """For a request with images: the reply, if the error says that the model takes none, or not this one."""
    body = body[:_LONGEST_BODY_READ]
    if code not in (400, 404, 415, 422, 500, 501) or _BLOCKED.search(body) or _TOO_LONG.search(body):
        return None
    # A server's own fault may mention images too, and pass.
    passing = code == 500 and not re.search("support|missing data required", body)
    if passing or not _ABOUT_IMAGES.search(body) or "model_not_found" in body:
        return None
    status = Status.FAILED if _BAD_IMAGE.search(summary(body).lower()) else Status.NOT_APPLICABLE
    return Reply(status, error=summary(body), billed=0.0)


def read_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise TransientError("the response is not JSON", lost=True) from None


def summary(body: str) -> str:
    message = re.search(r'"message":\s*"((?:[^"\\]|\\.)+)"', body[:4000])
    return " ".join((message[1] if message else body[:4000]).split())[:300]


def _wait(headers: Mapping[str, str], body: str) -> float:
    """The first hint that makes sense, in any of its forms."""
    in_body = re.search(r'"retryDelay":\s*"([^"]+)"', body)
    used_up = [kind for kind in ("requests", "tokens") if headers.get(f"x-ratelimit-remaining-{kind}") == "0"]
    hints = [
        f"{headers.get('retry-after-ms', '')}ms",
        headers.get("retry-after", ""),
        in_body[1] if in_body else "",
        *(headers.get(f"x-ratelimit-reset-{kind}", "") for kind in used_up),
    ]
    return next((seconds for seconds in map(_seconds, hints) if 0 < seconds < math.inf), 0.0)


def _seconds(hint: str) -> float:
    if re.fullmatch(r"(\d+(\.\d+)?(ms|s|m|h))+", hint):
        return sum(float(amount) * _SECONDS[unit] for amount, unit in re.findall(r"([\d.]+)(ms|s|m|h)", hint))
    try:
        return parsedate_to_datetime(hint).timestamp() - time.time() if "," in hint else float(hint)
    except ValueError:
        return 0.0
