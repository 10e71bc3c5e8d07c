"""The options of the commands that search documents."""

from typing import Any

from gensim_glove._cli.common_options import add_command, add_output, positive
from gensim_glove._cli.model_options import add_settings
from gensim_glove._settings import SETTINGS, Group

_MODEL = "what index or DocGloVe.save wrote"
_OWN_DEFAULTS = {
    "window": "Default: 100.",
    "epochs": "Default: 3.",
    "min_count": "Default: 3, or 1 for under 10,000 words.",
}


def add_index(commands: Any) -> None:
    parser = add_command(
        commands,
        "searching:index",
        "make a searchable model of documents",
        "index tickets.csv --text-column subject --text-column body --id-column id -o tickets.model",
        "index notes/ --id-column file -o notes.model",
    )
    meaning = "tables, a text file with a document a line, folders with a document a file, or - for standard input"
    parser.add_argument("corpus", nargs="+", metavar="DOCUMENTS", help=meaning)
    meaning = "the column of text (without a header, its number from 0); repeat it to join several (default: text)"
    parser.add_argument("--text-column", action="append", metavar="NAME", help=meaning)
    meaning = "the column that names the rows, or 'file' for files (default: number them from 0)"
    parser.add_argument("--id-column", metavar="NAME", help=meaning)
    parser.add_argument("--phrases", action="store_true", help="join frequent pairs of words, as in new_york")
    meaning = "first words of each document to keep, for search to print (default 12)"
    parser.add_argument("--preview-words", type=int, default=12, metavar="N", help=meaning)
    add_output(parser, "the .model file")
    meanings = {name: f"{SETTINGS[name].meaning} {default}" for name, default in _OWN_DEFAULTS.items()}
    add_settings(parser, [group for group in Group if group is not Group.IGNORED], meanings)


def add_search(commands: Any) -> None:
    summary = "print the id, score and first words of the documents that fit a query best"
    parser = add_command(commands, "searching:search", summary, 'search tickets.model "lost my card"', reads_text=False)
    parser.add_argument("path", metavar="MODEL", help=_MODEL)
    parser.add_argument("query", nargs="+", metavar="QUERY", help="any text")
    parser.add_argument("-n", "--topn", type=positive, default=10, metavar="N", help="how many to print (default 10)")


def add_duplicates(commands: Any) -> None:
    summary = "print the pairs of documents that are nearly the same, with their cosine"
    parser = add_command(commands, "searching:duplicates", summary, "duplicates tickets.model", reads_text=False)
    parser.add_argument("path", metavar="MODEL", help=_MODEL)
    parser.add_argument("--threshold", type=float, default=0.98, metavar="X", help="the least cosine (default 0.98)")
