"""The options of the command that compares groups."""

import argparse
from typing import Any

from gensim_glove._cli.common_options import add_command, positive


def add_groups(commands: Any) -> None:
    parser = add_command(
        commands,
        "grouping:groups",
        "find the words that groups of documents use differently",
        "groups speeches.csv --text-column body --by party --clusters speaker",
        "groups speeches.csv --text-column body --by party --only Labour Green -o differences.csv",
        "groups newspapers/ --by folder --words freedom 'civil rights'",
    )
    parser.set_defaults(progress=None)
    add = parser.add_argument
    add("corpus", nargs="+", metavar="FILE", help="CSV, TSV, JSONL or Parquet, or folders with a document a file")
    add(
        "--text-column",
        action="append",
        metavar="NAME",
        help="by default 'text'; without a header, any column is its number from 0",
    )
    add("--by", required=True, metavar="NAME", help="the column of the groups; for documents in files, 'folder'")
    add("--clusters", metavar="NAME", help="the column that tells which rows belong together, as a speaker's do")
    add("--only", nargs="+", metavar="LABEL", help="leave out all other groups")
    add("--words", nargs="+", metavar="WORD", help="the words or phrases to test, in place of all frequent ones")
    add("--vectors", metavar="FILE", help="use these, and do not train")
    add("--topn", type=positive, default=20, metavar="N", help="words to print (default 20)")
    add("-o", "--output", metavar="OUT", help="write all words to this .csv file, and print nothing")
    for name, meaning in {
        "min-count": "test the words that occur so often (default 50)",
        "permutations": "for each word (default 1000)",
        "seed": "of the vectors and the permutations (default 1)",
        "workers": "threads (default: one for each core)",
    }.items():
        add(f"--{name}", type=int, default=argparse.SUPPRESS, metavar="N", help=meaning)
