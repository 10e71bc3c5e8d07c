"""The commands that count and train."""

import argparse
import logging
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from typing import Any

from gensim.models.callbacks import CallbackAny2Vec

from gensim_glove._base.files import format_suffix
from gensim_glove._base.outputs import check_writable, refuse_overwriting
from gensim_glove._cli import inputs, options
from gensim_glove._cli.updating import update
from gensim_glove._formats import vector_files
from gensim_glove._formats.page.labels import names_by_key, read_names
from gensim_glove._formats.registry import FORMATS
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._model.glove import GloVe
from gensim_glove._subwords.ngrams import Hashing

logger = logging.getLogger(__name__)


MODEL_SUFFIXES = tuple(FORMATS)
_SECONDS_TO_CONNECT = 10


def add_train(parser: argparse.ArgumentParser) -> None:
    options.add_basics(
        parser,
        "train wiki.txt.gz -o wiki.kv",
        "train books/ --tokenize --vector-size 300 -o books.txt",
        "train talks.csv --text-column body --phrases -o talks.kv",
        "train wiki.txt --subwords -o wiki.kv",
        "train wiki.counts --paper --x-max 10 --epochs 15 -o wiki.model",
        "train notes.txt --pretrained glove.6B.100d.txt -o notes.vec",
        "train old.model new.txt -o new.model",
    )
    options.add_corpus(
        parser, "text files, folders of them, - for standard input, or saved counts; a .model first is updated"
    )
    options.add_output(parser, f"its suffix picks the format: {options.FORMAT_LIST}")
    options.add_fasttext(parser)
    options.add_page(parser)
    options.add_model_options(parser, training=True)


def train(output: str, paper: bool, fasttext: bool, **arguments: Any) -> None:
    vector_files.check_output(output, vector_files.FASTTEXT_SUFFIXES if fasttext else MODEL_SUFFIXES)
    if fasttext:
        if not arguments.setdefault("subwords", True):
            raise ValueError("--fasttext needs subwords. Leave --no-subwords out.")
        require_ngrams(arguments)
    page = take_page_options(arguments, output, arguments["encoding"])
    old = arguments["corpus"].pop(0) if format_suffix(arguments["corpus"][0]) == ".model" else None
    if old and (paper or not arguments["corpus"]):
        raise ValueError(f"To train {old} further, name the new text after it, and leave out any --paper.")
    text = inputs.NamedCorpus.take(arguments)
    make = GloVe.paper if paper else GloVe
    load_pretrained(arguments)
    checks = key_checks(output, fasttext, page)
    with _connected(arguments):
        counts = _saved_counts(text, arguments, options.TEXT_ONLY)
        if old:
            model = update(old, text, counts, checks, arguments)
        else:
            sentences = None if counts else text.sentences(one_pass=True)
            model = make(sentences, cooccurrence=counts, callbacks=checks, **arguments)
    save_model(model, output, fasttext, **page)


def add_count(parser: argparse.ArgumentParser) -> None:
    options.add_basics(
        parser,
        "count wiki.txt.gz -o wiki.counts",
        "count 2026.txt --partial -o 2026.counts",
        "count 2025.counts 2026.counts -o both.counts",
    )
    options.add_corpus(parser, "text files, folders of them, - for standard input, or saved counts to add up")
    options.add_output(parser, "the file of counts")
    parser.add_argument(
        "--partial",
        action="store_true",
        default=argparse.SUPPRESS,
        help="the text is one part of a larger one: keep every word, and give --min-count when you train on the sum",
    )
    options.add_model_options(parser, training=False)


def count(output: str, paper: bool, **arguments: Any) -> None:
    check_writable(output)
    text = inputs.NamedCorpus.take(arguments)
    with _connected(arguments):
        counts = _saved_counts(text, arguments, (*options.TEXT_ONLY, "min_count", "max_final_vocab", "partial"))
        if counts is None:
            if (partial := arguments.pop("partial", False)) and arguments.keys() & {"min_count", "max_final_vocab"}:
                raise ValueError("--partial keeps every word. Give --min-count or --max-final-vocab to train instead.")
            model = (GloVe.paper if paper else GloVe)(**arguments)
            counts = model.count(text.sentences(one_pass=True), partial=partial)
        counts.save(output)
    logger.info("wrote %i pairs of %i words to %s", counts.nnz, len(counts), output)


def load_pretrained(arguments: dict[str, Any]) -> None:
    if "pretrained" in arguments:
        try:
            arguments["pretrained"] = vector_files.load_vectors(arguments["pretrained"])
        except ValueError as error:
            raise ValueError(f"{error} For options of reading, first make a .kv with gensim-glove convert.") from error


def save_model(model: GloVe, output: str, fasttext: bool = False, **page: Any) -> None:
    if format_suffix(output) == ".model":
        model.save(output)
    else:
        vector_files.save_vectors(model.wv, output, fasttext=fasttext, **page)
    logger.info("trained %i vectors of size %i, and wrote %s", len(model.wv), model.vector_size, output)


def take_page_options(arguments: dict[str, Any], output: str, encoding: str) -> dict[str, Any]:
    """Remove a page's options from a command's arguments, and return them as `save_vectors` takes them."""
    names, page_words = arguments.pop("names"), arguments.pop("page_words")
    if format_suffix(output) != ".html":
        if names or page_words:
            raise ValueError(f"--names and --page-words are for an .html page, not for {output}. Leave them out.")
        return {}
    if names:
        table, *columns = names
        refuse_overwriting([output], [table])
        names = read_names(table, list(map(options.column_named, columns)), encoding)
    return {"names": names, "page_words": page_words, "progress": arguments.get("progress", False)}


def require_ngrams(arguments: dict[str, Any]) -> None:
    if not Hashing.choose(arguments.get("min_n"), arguments.get("max_n"), arguments.get("bucket"), n_words=1).bucket:
        raise ValueError("--fasttext needs subwords, but --min-n, --max-n and --bucket allow none. Leave them out.")


def key_checks(output: str, fasttext: bool, page: dict[str, Any]) -> list[CallbackAny2Vec]:
    """A pickle holds any key, and training without a callback takes less memory."""
    return [] if format_suffix(output) in (".kv", ".model") else [_KeyCheck(output, fasttext, page.get("names"))]


@dataclass
class _KeyCheck(CallbackAny2Vec):
    """Refuses a word that the output cannot hold, or names that fit no word, before the words are trained."""

    output: str
    fasttext: bool
    names: dict[str, str] | None

    def on_train_begin(self, model: GloVe) -> None:
        vector_files.check_vector_keys(model.wv, self.output, self.fasttext)
        names_by_key(self.names, model.wv.index_to_key)


def _saved_counts(
    text: inputs.NamedCorpus, arguments: dict[str, Any], text_only: tuple[str, ...]
) -> Cooccurrence | None:
    saved = [name for name in text.names if name != inputs.STDIN and inputs.is_saved_counts(name)]
    if not saved:
        return None
    if len(saved) < len(text.names):
        raise ValueError(f"{saved[0]} holds counts, which cannot be mixed with text. Count the text first.")
    if unusable := [name for name in text_only if name in arguments] + text.flags:
        flag = unusable[0].replace("_", "-")
        raise ValueError(f"--{flag} applies to text, but {saved[0]} is counted already. Leave it out, or count again.")
    limits: dict[str, Any] = {name: arguments.get(name) for name in ("memory", "temp_dir")}
    return reduce(operator.add, (Cooccurrence.load(path, **limits) for path in saved))


@contextmanager
def _connected(arguments: dict[str, Any]) -> Iterator[None]:
    """Replace any `scheduler` among the arguments with a `client`."""
    if "scheduler" not in arguments:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("--scheduler needs Dask: pip install 'gensim_glove[distributed]'.") from error
    with Client(arguments.pop("scheduler"), timeout=_SECONDS_TO_CONNECT) as arguments["client"]:
        yield
