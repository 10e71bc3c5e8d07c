"""The commands that count and train."""

import logging
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any

from gensim_glove._base.files import check_writable, format_suffix
from gensim_glove._cli import inputs
from gensim_glove._cli.model_options import TEXT_ONLY
from gensim_glove._formats.registry import FORMATS
from gensim_glove._formats.vector_files import check_output, check_vector_keys, load_vectors, save_vectors
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._model.glove import GloVe

logger = logging.getLogger(__name__)

MODEL_SUFFIXES = tuple(FORMATS)
_SECONDS_TO_CONNECT = 10


def train(corpus: list[str], output: str, tokenize: bool, paper: bool, **arguments: Any) -> None:
    check_output(output, MODEL_SUFFIXES)
    inputs.refuse_overwriting(output, [*inputs.corpus_files(corpus), arguments.get("pretrained")])
    make = GloVe.paper if paper else GloVe
    kept_keys: list[object] = []
    if "pretrained" in arguments:
        arguments["pretrained"] = load_vectors(arguments["pretrained"])
        kept_keys = arguments["pretrained"].index_to_key if arguments.get("keep_pretrained") else []
    with _connected(arguments, is_local_text=tokenize or inputs.STDIN in corpus):
        counts = _saved_counts(corpus, tokenize, arguments, TEXT_ONLY)
        text = {} if counts else inputs.text_arguments(corpus, tokenize, arguments["encoding"])
        if inputs.STDIN in corpus:  # It can be read only once.
            counts, text = make(**arguments).count(**text), {}
        if format_suffix(output) != ".model":
            for keys in kept_keys, counts.index_to_key if counts else []:
                check_vector_keys(keys, arguments.get("vector_size", 100), output)
        model = make(**text, cooccurrence=counts, **arguments)
    save_model(model, output)


def count(corpus: list[str], output: str, tokenize: bool, paper: bool, **arguments: Any) -> None:
    check_writable(output)
    inputs.refuse_overwriting(output, inputs.corpus_files(corpus))
    with _connected(arguments, is_local_text=tokenize or inputs.STDIN in corpus):
        counts = _saved_counts(corpus, tokenize, arguments, (*TEXT_ONLY, "min_count", "max_final_vocab"))
        if counts is None:
            model = (GloVe.paper if paper else GloVe)(**arguments)
            counts = model.count(**inputs.text_arguments(corpus, tokenize, model.encoding))
        counts.save(output)
    logger.info("wrote %i cells of %i words to %s", counts.nnz, len(counts), output)


def save_model(model: GloVe, output: str) -> None:
    if format_suffix(output) == ".model":
        model.save(output)
    else:
        save_vectors(model.wv, output)
    logger.info("wrote %i vectors of size %i to %s", len(model.wv), model.vector_size, output)


def _saved_counts(
    corpus: list[str], tokenize: bool, arguments: dict[str, Any], text_only: tuple[str, ...]
) -> Cooccurrence | None:
    saved = list(filter(inputs.is_saved_counts, corpus))
    if not saved:
        return None
    if len(saved) < len(corpus):
        raise ValueError(f"{saved[0]} holds counts, which cannot be mixed with text. Count the text first.")
    if unusable := [name for name in text_only if name in arguments] + ["tokenize"] * tokenize:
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
        raise ValueError("A cluster reads files that are tokenised already. Write the tokens to a file first.")
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("--scheduler needs Dask: pip install 'gensim_glove[distributed]'.") from error
    with Client(arguments.pop("scheduler"), timeout=_SECONDS_TO_CONNECT) as arguments["client"]:
        yield
