"""The commands that count and train."""

import logging
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any

from gensim_glove._base.files import format_suffix
from gensim_glove._base.outputs import check_writable
from gensim_glove._cli import inputs
from gensim_glove._cli.model_options import TEXT_ONLY
from gensim_glove._formats.registry import FORMATS
from gensim_glove._formats.vector_files import (
    FASTTEXT_SUFFIXES,
    check_output,
    check_vector_keys,
    load_vectors,
    save_vectors,
)
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._model.glove import GloVe

logger = logging.getLogger(__name__)

MODEL_SUFFIXES = tuple(FORMATS)
_SECONDS_TO_CONNECT = 10


def train(output: str, paper: bool, fasttext: bool, **arguments: Any) -> None:
    check_output(output, FASTTEXT_SUFFIXES if fasttext else MODEL_SUFFIXES)
    if fasttext and not arguments.setdefault("subwords", True):
        raise ValueError("--fasttext needs subwords. Leave --no-subwords out.")
    text = inputs.Text.take(arguments)
    inputs.refuse_overwriting(output, [*text.paths, arguments.get("pretrained")])
    make = GloVe.paper if paper else GloVe
    kept_keys: list[object] = []
    if "pretrained" in arguments:
        try:
            arguments["pretrained"] = load_vectors(arguments["pretrained"])
        except ValueError as error:
            raise ValueError(f"{error} For options of reading, first make a .kv with gensim-glove convert.") from error
        kept_keys = arguments["pretrained"].index_to_key if arguments.get("keep_pretrained") else []
    with _connected(arguments, text.is_local):
        counts = _saved_counts(text, arguments, TEXT_ONLY)
        if format_suffix(output) != ".model" and not fasttext:
            for keys in kept_keys, counts.index_to_key if counts else []:
                check_vector_keys(keys, arguments.get("vector_size", 100), output)
        sentences = None if counts else text.sentences(one_pass=True)
        model = make(sentences, cooccurrence=counts, **arguments)
    save_model(model, output, fasttext)


def count(output: str, paper: bool, **arguments: Any) -> None:
    check_writable(output)
    text = inputs.Text.take(arguments)
    inputs.refuse_overwriting(output, text.paths)
    with _connected(arguments, text.is_local):
        counts = _saved_counts(text, arguments, (*TEXT_ONLY, "min_count", "max_final_vocab"))
        if counts is None:
            model = (GloVe.paper if paper else GloVe)(**arguments)
            counts = model.count(text.sentences(one_pass=True))
        counts.save(output)
    logger.info("wrote %i cells of %i words to %s", counts.nnz, len(counts), output)


def save_model(model: GloVe, output: str, fasttext: bool = False) -> None:
    if format_suffix(output) == ".model":
        model.save(output)
    else:
        save_vectors(model.wv, output, fasttext=fasttext)
    logger.info("wrote %i vectors of size %i to %s", len(model.wv), model.vector_size, output)


def _saved_counts(text: inputs.Text, arguments: dict[str, Any], text_only: tuple[str, ...]) -> Cooccurrence | None:
    saved = [name for name in text.names if name != inputs.STDIN and inputs.is_saved_counts(name)]
    if not saved:
        return None
    if len(saved) < len(text.names):
        raise ValueError(f"{saved[0]} holds counts, which cannot be mixed with text. Count the text first.")
    if unusable := [name for name in text_only if name in arguments] + text.flags:
        flag = unusable[0].replace("_", "-")
        raise ValueError(f"--{flag} applies to text, but {saved[0]} is counted already. Leave it out, or count again.")
    limits = {name: arguments.get(name) for name in ("memory", "temp_dir")}
    return reduce(operator.add, (Cooccurrence.load(path, **limits) for path in saved))


@contextmanager
def _connected(arguments: dict[str, Any], is_local_text: bool) -> Iterator[None]:
    """Replace any `scheduler` among the arguments with a `client`."""
    if "scheduler" not in arguments:
        yield
        return
    if is_local_text:
        raise ValueError("A cluster reads plain files, not pipes, tables or phrases. Write the tokens to a file first.")
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("--scheduler needs Dask: pip install 'gensim_glove[distributed]'.") from error
    with Client(arguments.pop("scheduler"), timeout=_SECONDS_TO_CONNECT) as arguments["client"]:
        yield
