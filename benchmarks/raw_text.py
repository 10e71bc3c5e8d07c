"""Raw text to vectors, beside the same text already tokenised; and a folder of small files, beside gensim's reader.

The corpus is dressed up as prose, with capitals, commas, quotes and line breaks, and saved in each kind of source.
"""

import csv
import json
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

import harness
from gensim.models.word2vec import PathLineSentences

from gensim_glove import Documents, GloVe


def as_prose(line):
    words = line.split()
    parts = [words[start : start + 20] for start in range(0, len(words), 20)]
    return "\n".join(f'{" ".join(part[:8]).capitalize()}, "{" ".join(part[8:])}".' for part in parts)


def write_sources(corpus, folder):
    import pyarrow.parquet

    with open(corpus, encoding="utf-8") as lines:
        texts = list(map(as_prose, lines))
    with open(folder / "raw.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    (folder / "raw.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    pyarrow.parquet.write_table(pyarrow.table({"text": texts}), folder / "raw.parquet")


def train_on(path, phrases, **arguments):
    return harness.train("GloVe", sentences=Documents(path, phrases=phrases), **arguments)


def raw_text(options, folder):
    harness.in_fresh_process(write_sources, options.corpus, folder)
    arguments = {"workers": options.workers, "memory": options.memory}
    runs = {name: [] for name in ("tokenised", "raw.csv", "raw.jsonl", "raw.parquet", "raw.csv with phrases")}
    for _ in range(options.repeats):
        for name, done in runs.items():
            if name == "tokenised":
                done.append(harness.measure("GloVe", options, **arguments))
            else:
                file, _, extra = name.partition(" with ")
                done.append(harness.in_fresh_process(train_on, folder / file, extra == "phrases", **arguments))
    seconds = {name: median(run.seconds for run in done) for name, done in runs.items()}
    harness.print_header("source", "tokens", "seconds", "CPU seconds", "times tokenised", "peak, MB")
    for name, (run, *_) in runs.items():
        ratio = f"{seconds[name] / seconds['tokenised']:.2f}"
        cpu_seconds = median(each.cpu_seconds for each in runs[name])
        harness.print_row(name, run.n_tokens, seconds[name], cpu_seconds, ratio, run.peak // 10**6)


def small_files(options, folder):
    (folder := folder / "small").mkdir()
    with open(options.corpus, encoding="utf-8") as lines:
        for number, line in enumerate(islice(lines, options.files)):
            (folder / f"{number:06}.txt").write_text(line, encoding="utf-8")

    def scan(**corpus):
        GloVe(workers=options.workers).scan_vocab(**corpus)

    readers = {
        "one bare pass over PathLineSentences": lambda: sum(map(len, PathLineSentences(str(folder)))),
        "words counted from PathLineSentences": lambda: scan(corpus_iterable=PathLineSentences(str(folder))),
        "words counted from corpus_file": lambda: scan(corpus_file=folder),
        "words counted from Documents": lambda: scan(corpus_iterable=Documents(folder)),
    }
    harness.print_header(f"{number + 1:,} files", "CPU seconds")
    for name, read in readers.items():
        start = time.process_time()
        read()
        harness.print_row(name, time.process_time() - start)


def main():
    parser = harness.parser(__doc__, scored=False)
    parser.add_argument("--memory")
    parser.add_argument("--repeats", type=int, default=3, help="0 leaves out the raw text")
    parser.add_argument("--files", type=int, default=100_000, help="0 leaves out the small files")
    options = parser.parse_args()
    harness.print_machine()
    with tempfile.TemporaryDirectory() as folder:
        if options.repeats:
            raw_text(options, Path(folder))
        if options.files:
            small_files(options, Path(folder))


if __name__ == "__main__":
    main()
