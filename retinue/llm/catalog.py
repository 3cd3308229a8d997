"""The default tiers and the prices of Claude's models on every cloud. A provider's own settings take priority."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal

from retinue.llm.exchange import Usage

DEFAULT_TIERS = {"fast": "claude-haiku-5-5", "balanced": "claude-sonnet-5-6", "strong": "claude-opus-5-6"}


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens. Cache writes are at the five-minute rate, the only one we ask for."""

    input: Decimal
    output: Decimal
    cache_write: Decimal
    cache_read: Decimal

    def of(self, usage: Usage) -> Decimal:
        return _as_dollars(
            usage.input_tokens * self.input
            + usage.output_tokens * self.output
            + usage.cache_write_tokens * self.cache_write
            + usage.cache_read_tokens * self.cache_read
        )

    def at_most(self, prompt_tokens: int, output_tokens: int) -> Decimal:
        """Return the highest possible cost of a call, however the prompt is cached."""
        dearest = max(self.input, self.cache_write, self.cache_read)
        return _as_dollars(prompt_tokens * dearest + output_tokens * self.output)

    def count_affordable_output(self, dollars: Decimal, prompt_tokens: int, wanted: int) -> int:
        """Return how many of the `wanted` output tokens `dollars` is sure to pay for, after the prompt."""
        left = dollars - self.at_most(prompt_tokens, 0)
        if left < 0:
            return 0
        return min(wanted, int(left.scaleb(6) / self.output)) if self.output else wanted


def _as_dollars(millionths: Decimal) -> Decimal:
    return millionths.scaleb(-6).quantize(Decimal("1e-9"), ROUND_FLOOR)


def _parse_price(figures: str) -> Price:
    return Price(*map(Decimal, figures.split()))


# List prices of December 2026. The cache prices of the 5.6 models are assumed to equal those of 5.5.
_PRICES = {
    "claude-fable-5-2": _parse_price("8 40 10 0.20"),
    "claude-fable-5-1": _parse_price("10 50 12.50 0.25"),
    "claude-fable-5": _parse_price("10 50 12.50 1"),
    "claude-opus-5-6": _parse_price("4 20 5 0.20"),
    "claude-opus-5-5": _parse_price("4 20 5 0.20"),
    "claude-opus-5": _parse_price("5 25 6.25 0.50"),
    "claude-opus-4-8": _parse_price("5 25 6.25 0.50"),
    "claude-opus-4-7": _parse_price("5 25 6.25 0.50"),
    "claude-opus-4-6": _parse_price("5 25 6.25 0.50"),
    "claude-sonnet-5-6": _parse_price("2 10 2.50 0.10"),
    "claude-sonnet-5-5": _parse_price("2 10 2.50 0.10"),
    "claude-sonnet-5": _parse_price("2 10 2.50 0.20"),
    "claude-sonnet-4-6": _parse_price("3 15 3.75 0.30"),
    "claude-haiku-5-5": _parse_price("0.10 0.50 0.125 0.01"),
    "claude-haiku-4-5": _parse_price("1 5 1.25 0.10"),
}
CLAUDE_MODELS = tuple(_PRICES)
_LONG_PROMPT_TOKENS = 100_000
_LONG_PROMPT_PRICES = {"claude-haiku-5-5": _parse_price("0.50 2.50 0.625 0.05")}

_REGIONAL_FACTOR = Decimal("1.1")
# Bedrock writes `eu.anthropic.NAME-DATE-v1:0`, perhaps at the end of an ARN, and Vertex writes `NAME@DATE`.
_MODEL_ID = re.compile(
    r"(?P<on_bedrock>(?:arn:\S+/)?(?:(?P<area>[a-z-]+)\.)?anthropic\.)?"
    r"(?P<name>claude-[a-z]+-\d(?:-\d)?)(?:[-@]\d{8})?(?:-v\d(?::\d)?)?"
)


@dataclass(frozen=True)
class PriceList:
    """The prices at one provider."""

    own: Mapping[str, Mapping[str, str]]
    is_regional: bool = False
    operator_provider_id: str | None = None  # Set if the operator pays the provider.
    offered: Collection[str] | None = None  # The only models that may be used. None allows any model.

    def offers(self, model: str) -> bool:
        return self.offered is None or model in self.offered

    def get(self, model: str, prompt_tokens: int = 0) -> Price | None:
        if own := self.own.get(model):
            return Price(**{kind: Decimal(figure) for kind, figure in own.items()})
        if not (parts := _MODEL_ID.fullmatch(model)):
            return None
        long_prompt_price = _LONG_PROMPT_PRICES.get(parts["name"]) if prompt_tokens > _LONG_PROMPT_TOKENS else None
        price = long_prompt_price or _PRICES.get(parts["name"])
        is_regional = self.is_regional or (parts["on_bedrock"] and parts["area"] != "global")
        return (
            Price(*(figure * _REGIONAL_FACTOR for figure in vars(price).values())) if price and is_regional else price
        )


def find_claude_name(model: str) -> str | None:
    """Return Anthropic's name for the model that a cloud's id stands for, or None if the id is not Claude's."""
    return parts["name"] if (parts := _MODEL_ID.fullmatch(model)) else None
