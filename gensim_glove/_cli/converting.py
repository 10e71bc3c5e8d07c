"""The command that rewrites a file in another format."""

import argparse
from typing import Any

from gensim_glove import stanford
from gensim_glove._base.files import expand_home, format_suffix
from gensim_glove._base.outputs import check_writable
from gensim_glove._cli import inputs
from gensim_glove._cli.options import VECTOR_FILES, add_basics, add_fasttext, add_page, add_vectors
from gensim_glove._cli.training import MODEL_SUFFIXES, require_ngrams, take_page_options
from gensim_glove._documents.model import DocGloVe
from gensim_glove._formats import vector_files
from gensim_glove._formats.pickled_vectors import first_of, read_model
from gensim_glove._formats.registry import VECTOR_SUFFIXES
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._settings import describe
from gensim_glove._subwords.conversion import with_subwords
from gensim_glove._vectors.keyed import has_subwords


def add_convert(parser: argparse.ArgumentParser) -> None:
    add_basics(
        parser,
        "convert glove.6B.zip --member glove.6B.100d.txt -o glove.kv",
        "convert glove.6B.100d.txt --subwords --fasttext -o glove.bin",
        "convert films.kv --names films.csv id title -o films.html",
        "convert vectors.bin --vocab vocab.txt --gradsq gradsq.bin -o run.model",
        "convert cooccurrence.bin --vocab vocab.txt -o wiki.counts",
        "convert wiki.counts --vocab vocab.txt -o cooccurrence.bin",
    )
    add_vectors(parser, f"{VECTOR_FILES}; or, with --vocab, counts or Stanford's vectors.bin")
    output = parser.add_mutually_exclusive_group(required=True)
    output.add_argument("target", nargs="?", metavar="OUT", help="its suffix picks the format")
    output.add_argument("-o", "--output", metavar="OUT", help="the same as OUT")
    parser.add_argument(
        "--vocab", metavar="FILE", help="Stanford's vocab.txt: read with its files, written from counts"
    )
    parser.add_argument("--gradsq", metavar="FILE", help="Stanford's gradsq.bin, to keep in a .model")
    section = parser.add_argument_group("subwords", "Any of these fits character n-grams to the vectors.")
    section.add_argument("--subwords", action="store_true", help="give unseen words vectors from their spelling")
    section.add_argument("--keep-known", action="store_true", help="leave the known words as they are")
    for name in "min_n", "max_n", "bucket":
        section.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=describe(name))
    add_fasttext(parser)
    add_page(parser)


def convert(
    path: str, target: str | None, output: str, vocab: str | None, gradsq: str | None, encoding: str, **reading: Any
) -> None:
    path, output = expand_home(path), expand_home(target or output)
    subwords, fasttext = reading.pop("subwords"), reading.pop("fasttext")
    page = take_page_options(reading, output, encoding)
    fitting = {name: reading.pop(name) for name in ("min_n", "max_n", "bucket", "keep_known")}
    subwords = subwords or any(value is not None and value is not False for value in fitting.values())
    is_counts, suffix = inputs.is_saved_counts(path), format_suffix(output)
    if (subwords or fasttext) and (is_counts or suffix in (".counts", ".model")):
        raise ValueError("Subwords are fitted to vectors. Convert vectors to .kv, or to .bin with --fasttext.")
    if gradsq and not (vocab and suffix == ".model"):
        raise ValueError("--gradsq goes with --vocab and a .model as the output.")
    if vocab and (given := [name for name, value in reading.items() if value is not None]):
        raise ValueError(f"--{given[0].replace('_', '-')} does not go with --vocab. Leave it out.")
    if is_counts or suffix == ".counts":
        if vocab is None:
            raise ValueError("Counts convert to and from Stanford's two files. Name its vocab.txt with --vocab.")
        check_writable(output)
        if is_counts:
            return Cooccurrence.load(path).to_stanford(vocab, output)
        return Cooccurrence.from_stanford(vocab, path, encoding=encoding).save(output)
    if fasttext:
        require_ngrams(fitting)
    vector_files.check_output(
        output, vector_files.FASTTEXT_SUFFIXES if fasttext else MODEL_SUFFIXES if vocab else VECTOR_SUFFIXES
    )

    if vocab:
        model = stanford.load_model(vocab, path, gradsq, encoding=encoding)
        if suffix == ".model":
            return model.save(output)
        vectors = model.wv
    elif suffix == ".model2vec" and isinstance(model := read_model(path, reading["member"]), DocGloVe):
        vectors = first_of(model.term_vectors, reading["limit"])  # Model2Vec then gives the documents' vectors.
    else:
        vectors = vector_files.load_vectors(path, encoding=encoding, **reading)
    if subwords or (fasttext and not has_subwords(vectors)):
        vector_files.check_vector_keys(vectors, output, fasttext)  # Fitting takes a while.
        vectors = with_subwords(vectors, **fitting)
    vector_files.save_vectors(vectors, output, fasttext=fasttext, **page)
