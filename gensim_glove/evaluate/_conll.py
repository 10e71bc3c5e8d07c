"""Reading CoNLL files, and turning tags into entities and back."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from gensim_glove._base.files import PathLike
from gensim_glove.evaluate._rows import Row, read_rows
from gensim_glove.evaluate._table import Columns, Table, check_columns, positions_of, skip_titles

logger = logging.getLogger(__name__)

_MEANING = "the word and the tag"
_TAG = re.compile(r"[OBI]|[BIESLUM]-.+")
_ATTRIBUTE = re.compile(r"(?:^|\|)(?:name|ner?)=([^|]+)", re.IGNORECASE)  # In the last column of CoNLL-U.
_CHUNK = re.compile(r"[BI]-(NP|VP|PP)")
_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_WORD_HEADINGS = "word", "words", "token", "tokens", "form", "text"
_SENTENCE_HEADING = re.compile(r"sent(ence)?s?[\W_]*(id|idx|index|no|nr|num|number)?\.?")
_TAG_HEADING = re.compile(r"(ner?|entity|bio|iob2?)?[ _-]?(tags?|labels?)?")


class Entity(NamedTuple):
    start: int
    end: int
    kind: str


class Sentence(NamedTuple):
    document: int
    words: list[str]
    entities: list[Entity]


def read_conll(path: PathLike, encoding: str, columns: Columns | None = None) -> list[Sentence]:
    """Documents are numbered in rising order, with gaps."""
    check_columns(columns, 2, _MEANING)
    rows = read_rows(path, encoding, 2)
    table = _tokens_in(path, rows, columns)
    if columns is None:
        tag_column = _tag_column(table)
        word_column = _word_column(table, tag_column)
    else:
        word_column, tag_column = positions_of(columns, table.header, path)
    tags = {cell: _tag_in(cell) for cell in set(table.column(tag_column))}
    if tags.keys() & {"O", "o"} and not any("-" in tag for tag in tags.values()):  # Such as PER, B_PER or b-per.
        tags = {cell: _tag_in(cell.upper().replace("_", "-", 1)) or f"I-{cell}" for cell in tags}
    sentence_column = next((at for at, name in enumerate(table.header) if _SENTENCE_HEADING.fullmatch(name)), None)

    sentences: list[Sentence] = []
    tokens: list[tuple[str, str]] = []
    document, sentence_name = 0, ""

    def end_sentence() -> None:
        if tokens:
            words, tags = zip(*tokens)
            sentences.append(Sentence(document, list(words), find_entities(tags)))
            tokens.clear()

    for row in rows[table.rows[0].number - 1 :]:
        if not row.cells or _starts_document(row):
            end_sentence()
            document += bool(row.cells)
            continue
        if sentence_column is not None and row.cell(sentence_column) not in ("", sentence_name):
            end_sentence()
            sentence_name = row.cell(sentence_column)
        # A word with a space in it moves the last column along.
        is_shifted = tag_column == table.width - 1 and len(row.cells) > word_column + 1 and not row.is_delimited
        tag = row.cells[-1] if is_shifted else row.cell(tag_column)
        is_remark = row.is_comment and (len(row.cells) != table.width or word_column > 0)  # A token may be # too.
        if (tag := tags.get(tag) or _tag_in(tag)) and not is_remark:
            tokens.append((row.cell(word_column), tag))
        elif not row.cells[0].startswith("#") and not _spans_tokens(row, word_column):
            raise ValueError(
                f"{path}, line {row.number}: {row} is not a tagged word. Expected the word in column {word_column} "
                f"and a tag, such as O, B-PER or I-PER, in column {tag_column}. Correct it, or name other columns."
            )
    end_sentence()
    if not any(sentence.entities for sentence in sentences):
        raise ValueError(f"{path} holds no entities in column {tag_column}. Tag some words, as in 'Paris B-LOC'.")
    return sentences


def _tokens_in(path: PathLike, rows: list[Row], columns: Columns | None) -> Table:
    """The rows below any titles and header, less those that may be comments."""
    filled = [row for row in rows if row.cells and not _starts_document(row)]
    if not filled:
        raise ValueError(f"{path} holds no entities: it is empty. Write a word and its tag on each line.")
    tokens = [row for row in filled if not row.is_comment] or filled
    width = Counter(len(row.cells) for row in tokens[len(tokens) // 2 :]).most_common(1)[0][0]
    names = {name.lower() for name in columns or () if isinstance(name, str)}
    last_cells = Counter(row.cells[-1] for row in tokens)

    def is_token(row: Row) -> bool:
        has_tag = any(map(_tag_in, row.cells)) or last_cells[row.cells[-1]] > 1  # A bare kind occurs again.
        return has_tag and len(row.cells) > 1 and (len(row.cells) == width or not row.is_comment)

    first = next(filter(is_token, filled), tokens[0])
    header: list[str] = []
    titles = []
    for row in filled[: filled.index(first)]:
        cells = [cell.lower() for cell in row.cells]
        is_named = names <= set(cells) if names else bool(set(_WORD_HEADINGS) & set(cells))
        if len(cells) == width and (is_named or cells[-1] == str(width - 1)):
            header = cells
        elif not row.cells[0].startswith("#"):
            titles.append(row)
    skip_titles(path, titles)
    return Table(path, header, [first, *(row for row in tokens if row.number > first.number)], width)


def _tag_column(table: Table) -> int:
    counts = {position: Counter(table.column(position)) for position in range(table.width)}
    tagged = {at: sum(n for cell, n in cells.items() if _tag_in(cell)) for at, cells in counts.items()}
    found = [at for at in counts if 2 * tagged[at] > len(table.rows)] or [table.width - 1]
    found = [at for at in found if table.heading(at) and _TAG_HEADING.fullmatch(table.heading(at))] or found
    found = [at for at in found if not any(map(_CHUNK.fullmatch, counts[at]))] or found
    # Nested entities, as in GermEval, have a nearly empty column after the main one.
    n_inside = {at: sum(n for cell, n in counts[at].items() if _tag_in(cell) != "O") for at in found}
    chosen = [at for at in found if 2 * n_inside[at] >= max(n_inside.values())][-1]
    if sum(map(bool, n_inside.values())) > 1:
        logger.warning(
            "%s has tags in the columns %s; taking %d. Name the columns for another.", table.path, found, chosen
        )
    return chosen


def _word_column(table: Table, tag_column: int) -> int:
    others = {position: table.column(position) for position in range(table.width) if position != tag_column}
    named = [position for position in others if table.heading(position) in _WORD_HEADINGS]
    if named or len(others) < 2:
        return [*named, *others, 0][0]
    varied = {at: cells for at, cells in others.items() if 2 * len(cells) > len(table.rows) and not _counts_up(cells)}
    text = {at: cells for at, cells in varied.items() if not _holds_ids(cells)}
    variety = {position: len(set(cells)) for position, cells in (text or varied).items()}
    first = next(iter(variety), None)
    if first is None or max(variety.values()) > 2 * variety[first]:
        raise table.in_doubt(_MEANING, (max(variety, key=variety.__getitem__, default=0), tag_column))
    return first


def _holds_ids(cells: list[str]) -> bool:
    """Such as 7, or 0:7 and s0_t7."""
    n_numbers, n_with_digits = (sum(map(bool, map(test, cells))) for test in (_ID.fullmatch, _ID.search))
    return 2 * n_numbers >= len(cells) or n_with_digits > 0.9 * len(cells)


def _counts_up(cells: list[str]) -> bool:
    """Whether a column numbers the tokens, or names their sentence or document."""
    steps = [a == b or (a.isdecimal() and b in (str(int(a) + 1), "0", "1")) for a, b in pairwise(cells[:5000])]
    return sum(steps) > 0.6 * len(steps) > 0


def _tag_in(cell: str) -> str:
    """The tag that a cell holds, if any."""
    if attribute := _ATTRIBUTE.search(cell):
        cell = attribute[1]
    return cell if _TAG.fullmatch(cell) else ""


def _starts_document(row: Row) -> bool:
    return "-DOCSTART-" in row.cells or (row.is_comment and " ".join(row.cells).startswith("# newdoc"))


def _spans_tokens(row: Row, word_column: int) -> bool:
    """CoNLL-U gives a contraction a row of its own, numbered 3-4, before those of its parts."""
    return word_column > 0 and not row.cells[0].isdigit() and bool(_ID.fullmatch(row.cells[0]))


def find_entities(tags: Sequence[str]) -> list[Entity]:
    """Decode IOB1, IOB2, IOBES, BMES or BILOU tags."""
    entities: list[Entity] = []
    open_kind = None
    for position, tag in enumerate(tags):
        mark, _, kind = tag.partition("-")
        if mark in "IELM" and kind == open_kind:
            entities[-1] = entities[-1]._replace(end=position + 1)
        elif mark != "O":
            entities.append(Entity(position, position + 1, kind))
        open_kind = kind if mark in "BIM" else None
    return entities


def iob2_tags(sentence: Sentence) -> list[str]:
    tags = ["O"] * len(sentence.words)
    for start, end, kind in sentence.entities:
        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return tags
