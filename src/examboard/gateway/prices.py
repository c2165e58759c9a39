"""What tokens cost, in US dollars. An unknown price is None, never zero."""

from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from examboard.errors import InputError
from examboard.gateway.calls import Reply
from examboard.gateway.keys import is_loopback
from examboard.settings.model import Model
from examboard.settings.schema import Settings

_MILLION = 1_000_000


class PriceList:
    """From the model's `price` setting, or else from the price list that ships with `genai-prices`."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def known(self) -> bool:
        return self.cost(1, 1) is not None

    def of_reply(self, reply: Reply) -> float | None:
        if reply.billed is not None:
            return reply.billed
        if reply.prompt_tokens is None or reply.completion_tokens is None:
            # Without usage only a call that is free at any length has a known cost.
            return self.cost(0, 0) if self.cost(0, 0) == self.cost(_MILLION, _MILLION) else None
        parts = {"cached": reply.cached_tokens or 0, "written": reply.cache_write_tokens or 0}
        return self.cost(reply.prompt_tokens, reply.completion_tokens, **parts, date=reply.date)

    def cost(
        self, prompt: float, completion: float, cached: int = 0, written: int = 0, date: datetime | None = None
    ) -> float | None:
        cached = min(cached, round(prompt))
        written = min(written, round(prompt) - cached)
        if price := self._model.price:
            cached_price = price.input if price.cached_input is None else price.cached_input
            tokens = (prompt - cached) * price.input + cached * cached_price + completion * price.output
            return price.call + tokens / _MILLION
        if self._model.embedded or self._model.replies:
            return 0.0
        if self._listed is None:
            return None
        from genai_prices import Usage

        usage = Usage(
            input_tokens=round(prompt),
            output_tokens=round(completion),
            cache_read_tokens=cached,
            cache_write_tokens=written,
        )
        when = date or datetime.now(UTC)
        listed = self._listed
        return float(listed.model.calc_price(usage, listed.provider, genai_request_timestamp=when).total_price)

    @cached_property
    def _listed(self) -> Any:
        """Only by the endpoint's host: the same id costs something else behind a proxy or on your own server."""
        if is_loopback(self._model.base_url):
            return None
        from genai_prices import Usage, calc_price

        try:
            return calc_price(Usage(input_tokens=1), self._model.model, provider_api_url=self._model.base_url)
        except LookupError:
            return None


def refuse_unknown_prices(settings: Settings) -> None:
    if settings.budget is None:
        return
    if unknown := [slug for slug, model in settings.models.items() if not PriceList(model).known]:
        raise InputError(
            f"A budget cannot be kept, because no price is known for {', '.join(unknown)}.\n"
            "In params.yaml give each `price: {input: 1.25, output: 10}` in US dollars a million tokens, or "
            "`price: 0` if it is free. Or remove `budget`."
        )
