"""Computes embeddings for semantic search with a small ONNX model. Until the model has loaded, search is by keyword."""

import logging
import threading
import time
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

logger = logging.getLogger(__name__)

MAX_TOKENS = 256
RETRY_SECONDS = 300
# Texts that are mostly unknown tokens would all seem close to each other.
MAX_UNKNOWN_FRACTION = 0.2


class Embedder:
    def __init__(self, name: str) -> None:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        def locate(path: str) -> str:
            return str(Path(name, path)) if Path(name).is_absolute() else hf_hub_download(name, path)

        self.name = name
        tokenizer = Tokenizer.from_file(locate("tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(locate("onnx/model_quantized.onnx"), options)

    def embed(self, text: str) -> list[float] | None:
        import numpy

        ids = list(self._tokenizer.encode(text).ids)
        if len(ids) <= 2 or sum(id_ in self._unknown for id_ in ids) > MAX_UNKNOWN_FRACTION * (len(ids) - 2):
            return None
        tokens = numpy.array([[*ids[:-1][: MAX_TOKENS - 1], ids[-1]]], dtype="int64")
        inputs = {"input_ids": tokens, "attention_mask": tokens * 0 + 1, "token_type_ids": tokens * 0}
        states: Any = self._session.run(None, {given.name: inputs[given.name] for given in self._session.get_inputs()})
        return [round(float(number), 5) for number in states[0][0].mean(axis=0)]


_loaded: dict[str, Embedder] = {}


def get_embedder() -> Embedder | None:
    """Return the embedder, or None until it has loaded. It never waits, since the caller may hold a transaction."""
    if not (name := settings.RETINUE_EMBEDDING_MODEL):
        return None
    _start_loading(name)
    return _loaded.get(name)


@cache
def _start_loading(name: str) -> None:
    threading.Thread(target=_load, args=[name], name="embeddings", daemon=True).start()


def _load(name: str) -> None:
    while name not in _loaded:
        try:
            _loaded[name] = Embedder(name)
        except Exception as error:
            logger.warning("Search will match keywords only, because %s could not be loaded: %s", name, error)
            time.sleep(RETRY_SECONDS)
