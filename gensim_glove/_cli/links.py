"""The commands that read edges and ratings."""

import logging
import sys
from typing import Any

from gensim_glove._base.streams import Pipe
from gensim_glove._cli.inputs import STDIN
from gensim_glove._cli.training import MODEL_SUFFIXES, save_model, take_page_options
from gensim_glove._formats.vector_files import check_output, check_vector_keys, save_vectors
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._model.glove import GloVe
from gensim_glove._text.columns import Column
from gensim_glove.graphs import node_vectors

logger = logging.getLogger(__name__)


def graph(path: str, output: str, weight_column: Column | None, unweighted: bool, **arguments: Any) -> None:
    check_output(output)
    page = take_page_options(arguments, output, arguments["encoding"])
    if unweighted or weight_column is not None:
        arguments["weight"] = weight_column
    vectors = node_vectors(_table(path), **_take_columns(arguments, "source", "target"), **arguments)
    save_vectors(vectors, output, **page)
    logger.info("wrote the vectors of %i nodes to %s", len(vectors), output)


def items(path: str, output: str, normalize: bool, **arguments: Any) -> None:
    suffix = check_output(output, MODEL_SUFFIXES)
    page = take_page_options(arguments, output, arguments["encoding"])
    reading = _take_columns(arguments, "user", "item", "value")
    reading |= {name: arguments[name] for name in ("encoding", "memory", "temp_dir") if name in arguments}
    counts = Cooccurrence.from_interactions(_table(path), normalize=normalize, **reading)
    if not counts.nnz:
        raise ValueError(f"No user in {path} has two items, so there is nothing to learn. Check --user-column.")
    if suffix != ".model":
        check_vector_keys(counts.index_to_key, arguments.get("vector_size", 100), output, fasttext=False)
    save_model(GloVe(cooccurrence=counts, **arguments), output, **page)


def _table(path: str) -> str | Pipe:
    return Pipe("Standard input", lambda: sys.stdin.buffer, is_kept=False) if path == STDIN else path


def _take_columns(arguments: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: arguments.pop(f"{name}_column") for name in names}
