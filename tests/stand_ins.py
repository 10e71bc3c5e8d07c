"""Small files for the names that the manual expects its reader to have."""

import csv
import gzip
import io
import re
import zipfile
from pathlib import Path

from gensim.test.utils import datapath
from gensim.utils import simple_preprocess
from support import LEE

from gensim_glove import GloVe

STORIES = Path(LEE).read_text(encoding="utf-8").splitlines()
SAYINGS = ["the king is a man and the queen is a woman", "rigid economy", "the growth of the economy"]
ROLES = "he his him man men father business career management office executive professional "
ROLES += "she her woman women mother home parents children family"
SENTENCES = " ".join(STORIES[:30]).split(". ") + SAYINGS * 5
TEXT = "".join(" ".join(simple_preprocess(line, min_len=1)) + "\n" for line in SENTENCES)
VECTORS = Path(datapath("test_glove.txt")).read_text(encoding="utf-8")
PAIRS = [("police", "fire", 4), ("one", "two", 8), ("the", "said", 1), ("people", "new", 2)]
TAGGED = [("Police", "O"), ("left", "O"), ("Sydney", "B-LOC")]


def table(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def news(stories):
    return table(("topic", "body"), *(("mideast" if "Israel" in story else "other", story) for story in stories))


def zipped(*names):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in names:
            archive.writestr(name, VECTORS)
    return content.getvalue()


# Content is text, bytes, a dict of a folder's files, or a function that writes to a name.
FILES = {
    "wiki.txt": TEXT,
    "wiki.txt.gz": gzip.compress(TEXT.encode()),
    "corpus.txt": TEXT,
    "notes.txt": TEXT,
    "new.txt": TEXT,
    "books/": {"one.txt": STORIES[0], "two.txt": TEXT},
    "crawl/": {"one.txt": TEXT},
    "scratch/": {},
    "news.csv": news(STORIES),
    "talks.csv": news(STORIES[:30]),
    "addresses.csv": table(
        ("year", "president", "party", "text"),
        *(
            (1790 + 2 * at, at // 2, ["Whig", "Tory"][at // 2 % 2], f"{story[:200]} {SAYINGS[1 + (at > 60)]} {ROLES}")
            for at, story in enumerate(STORIES[:116])
        ),
    ),
    "vectors.txt": VECTORS,
    "glove.6B.100d.txt": VECTORS,
    "glove.6B.zip": zipped("glove.6B.50d.txt", "glove.6B.100d.txt"),
    "glove.840B.300d.zip": zipped("glove.840B.300d.txt"),
    "analogies.txt": ": countries\nisrael israeli australia australian\n",
    "men.txt": table(*PAIRS, delimiter=" "),
    "scores.csv": table(
        ("id", "left", "right", "raters", "spread", "mean"),
        *((at, left, right, 9, 0.5, mean) for at, (left, right, mean) in enumerate(PAIRS)),
    ),
    "tagged.txt": (table(*TAGGED, delimiter=" ") + "\n") * 10,
    "tagged.tsv": (table(*((at, word, "X", tag) for at, (word, tag) in enumerate(TAGGED)), delimiter="\t") + "\n") * 10,
    "friends.edges": "ann bob\nbob cy\ncy ann\ncy di\n",
    "flights.csv": "origin,dest,seats\nSYD,MEL,180\nMEL,PER,150\nPER,SYD,120\n",
    "ratings.csv": "user,film,stars\n" + table(*((n // 3, f"film{n % 7}", 1 + n % 5) for n in range(60))),
    "films.csv": "id,title\n1,Alien\n2,Hamlet\n",
    "films.kv": lambda name: GloVe([[1, 2, 3], [2, 3, 4]], min_count=1).wv.save(name),
}


def provide_for(code):
    """Makes, in the current folder, those that the code names and the page has not made itself."""
    for name in FILES.keys() & re.findall(r"[\w./]+", code):
        path, content = Path(name), FILES[name]
        if path.exists():
            continue
        if callable(content):
            content(name)
        elif isinstance(content, dict):
            path.mkdir()
            for member, text in content.items():
                (path / member).write_text(text, encoding="utf-8")
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
