"""A small model that tells how near two texts are in meaning. It runs here, and only `download` goes out."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from albilich.errors import AlbilichError
from albilich.folders import cache_folder

REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
"""With their SHA-256."""

_MAX_TOKENS = 160
_BACK = 0.55
"""The weight of how much of a text the query covers, beside how much of the query the text does."""
_INSTALL = 'In the clone: make search (or pip install ".[search]", and then albilich search-model)'


def folder() -> Path:
    return Path(os.environ.get("ALBILICH_SEARCH_MODEL") or cache_folder("search-model")).expanduser()


def _is_installed() -> bool:
    return all(map(find_spec, ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")))


def why_off() -> str:
    """What to do to have the model, if it is not there."""
    if _is_installed() and all((folder() / name).is_file() for name in FILES):
        return ""
    how = "Get it with: albilich search-model" if _is_installed() else _INSTALL
    return f"Library search goes by words alone. A small model, which runs on this machine, finds more. {how}"


def _damaged(path: Path) -> list[str]:
    there = {name: (path / name).read_bytes() for name in FILES if (path / name).is_file()}
    return [name for name in FILES if hashlib.sha256(there.get(name, b"")).hexdigest() != FILES[name]]


def download() -> Path:
    """What is missing or damaged, from Hugging Face, with no token."""
    if not _is_installed():
        raise AlbilichError(f"The model needs the extra `search`. {_INSTALL}")
    from huggingface_hub import hf_hub_download

    for name in _damaged(folder()):
        try:
            hf_hub_download(
                REPOSITORY, name, revision=REVISION, local_dir=folder(), token=False, force_download=True
            )
        except Exception as error:  # Its own, or those of whichever HTTP library it uses.
            raise AlbilichError(
                f"{name} of {REPOSITORY} could not be downloaded ({type(error).__name__}). Without a "
                f"network, copy the folder from another machine to {folder()}. Search works without it too."
            ) from error
    if damaged := _damaged(folder()):
        raise AlbilichError(f"The {damaged[0]} that was downloaded is not the file that is expected.")
    return folder()


class Model:
    def __init__(self, path: Path) -> None:
        if damaged := _damaged(path):
            raise AlbilichError(f"{path / damaged[0]} is damaged. Get it again with: albilich search-model")
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it reports to its maker, from the moment of its import
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        words, weights = (path / name for name in FILES)
        tokenizer, options = Tokenizer.from_file(words), onnxruntime.SessionOptions()
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MAX_TOKENS)
        options.intra_op_num_threads = 1
        self._tokenizer = tokenizer.compile()
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._read = lru_cache(500)(self._tokens)

    def _tokens(self, text: str) -> tuple[list[int], Any]:
        """With a unit vector for each."""
        import numpy

        ids = numpy.array([[*self._tokenizer.encode(text).ids]], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vectors = self._session.run(None, inputs)[0][0]
        return ids[0].tolist(), vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)

    def nearness(self, query: str, texts: Sequence[str]) -> list[float]:
        """Each token is matched with its nearest on the other side, and the rare ones count for more."""
        import numpy

        (asked, vectors), read = self._read(query), [*map(self._read, texts)]
        counts = Counter(id for ids, _ in read for id in set(ids))

        def mean(best: Any, ids: list[int]) -> float:
            weights = numpy.sqrt(numpy.log1p([1 / (counts[id] / len(read) + 0.03) for id in ids]))
            return float(numpy.average(best, weights=weights))

        tables = ((ids, vectors @ others.T) for ids, others in read)
        return [mean(x.max(axis=1), asked) + _BACK * mean(x.max(axis=0), ids) for ids, x in tables]


_loaded = cache(Model)


def model() -> Model | None:
    return None if why_off() else _loaded(folder())
