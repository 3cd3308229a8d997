"""The kinds of model provider. Each kind says where a request goes, how it is encoded and signed, and how to read."""

from retinue.llm.kinds.base import Kind
from retinue.llm.kinds.bedrock import Bedrock
from retinue.llm.kinds.foundry import Foundry
from retinue.llm.kinds.openai import OpenAI
from retinue.llm.kinds.vertex import Vertex

KINDS: dict[str, Kind] = {
    "anthropic": Kind(),
    "bedrock": Bedrock(),
    "vertex": Vertex(),
    "foundry": Foundry(),
    "openai": OpenAI(),
}
