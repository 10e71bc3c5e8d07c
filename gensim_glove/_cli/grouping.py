"""The command that compares groups."""

import argparse
import codecs
import csv
import logging
from itertools import compress
from typing import Any

from gensim_glove._base.files import format_suffix
from gensim_glove._base.outputs import check_writable, writing
from gensim_glove._base.text_table import as_cell, printable
from gensim_glove._cli import inputs
from gensim_glove._cli.options import add_basics, add_text_column, add_tokenizer, add_topn
from gensim_glove._formats.vector_files import load_vectors
from gensim_glove._text.words import tokenize
from gensim_glove.groups import GroupComparison, compare_groups
from gensim_glove.groups._labels import refuse_blanks

logger = logging.getLogger(__name__)


def add_groups(parser: argparse.ArgumentParser) -> None:
    add_basics(
        parser,
        "groups speeches.csv --text-column body --by party --clusters speaker",
        "groups speeches.csv --text-column body --by party --only Labour Green -o differences.csv",
        "groups newspapers/ --by folder --words freedom 'civil rights'",
    )
    parser.set_defaults(progress=None)
    add = parser.add_argument
    add("corpus", nargs="+", metavar="FILE", help="CSV, TSV, JSONL or Parquet, or folders with a document a file")
    add_text_column(parser)
    add_tokenizer(parser)
    add("--by", required=True, metavar="NAME", help="the column of the groups; for documents in files, 'folder'")
    add("--clusters", metavar="NAME", help="the column that tells which rows belong together, as a speaker's do")
    add("--only", nargs="+", metavar="LABEL", help="leave out all other groups")
    add("--words", nargs="+", metavar="WORD", help="the words or phrases to test, in place of all frequent ones")
    add("--pool", nargs="+", action="append", metavar="WORD", help="test these as one word; may be repeated")
    add("--vectors", metavar="FILE", help="use these, and do not train")
    add_topn(parser, 20, "words to print")
    add("-o", "--output", metavar="OUT", help="write all words to this .csv file, and print nothing")
    for name, meaning in {
        "min-count": "test the words that occur so often (default 50)",
        "permutations": "for each word (default 1000)",
        "seed": "of the vectors and the permutations (default 1)",
        "workers": "threads (default: one for each core)",
    }.items():
        add(f"--{name}", type=int, default=argparse.SUPPRESS, metavar="N", help=meaning)


def groups(
    by: str,
    clusters: str | None,
    only: list[str] | None,
    words: list[str] | None,
    pool: list[list[str]] | None,
    vectors: str | None,
    topn: int,
    output: str | None,
    **arguments: Any,
) -> None:
    source = inputs.NamedCorpus.take(arguments)
    del arguments["encoding"]
    if output is not None:
        if format_suffix(output) != ".csv":
            raise ValueError(f"The result is written as CSV, so {output} should end in .csv.")
        check_writable(output)
    documents, together = source.documents(by), None if clusters is None else source.documents(clusters)
    is_kept = _select(documents.labels, only, by)
    pools = [[word] for word in words or ()] + (pool or [])
    result = compare_groups(
        compress(documents, is_kept),
        _filled(documents.labels, is_kept, by),
        clusters=None if together is None else _filled(together.labels, is_kept, clusters),
        words=[[" ".join((source.tokenizer or tokenize)(word)) or word for word in each] for each in pools] or None,
        vectors=None if vectors is None else load_vectors(vectors),
        **arguments,
    )
    logger.info("settings: %s", result.settings)
    if output is None:
        print(result.table(topn))
    else:
        _write_csv(result, output)


def _select(labels: list[Any], only: list[str] | None, column: str) -> list[bool]:
    names = list(map(str, labels))
    if absent := sorted(set(only or ()).difference(names)):
        raise ValueError(f"No document has {absent[0]!r} in column {column}, which has {sorted(set(names))[:20]}.")
    return [only is None or name in only for name in names]


def _filled(values: list[Any], is_kept: list[bool], column: str | None) -> list[Any]:
    """The library would name neither the column nor, with ``--only``, the right document."""
    refuse_blanks(compress(enumerate(values, 1), is_kept), lambda number: f"Column {column} of document {number}")
    return list(compress(values, is_kept))


def _write_csv(result: GroupComparison, path: str) -> None:
    records = result.to_records()
    with writing(path) as file:
        writer = csv.writer(codecs.getwriter("utf-8")(file), quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(printable, records[0]))
        writer.writerows([as_cell(record.pop("word")), *record.values()] for record in records)
