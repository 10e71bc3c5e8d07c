"""Tables whose rows name their own fields: JSON, and dicts in memory."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any

from gensim_glove._base.advice import advise
from gensim_glove._base.files import MAX_RECORD, too_long
from gensim_glove._tables.columns import Entry, Layout, folded

_BETWEEN_RECORDS, _JSON_BUFFER = re.compile(r"[\s,\[\]]*"), 1 << 18
_RECORDS_TO_FIND_A_COLUMN = 1000


def json_values(text: IO[str], name: str) -> Iterator[tuple[int, Any]]:
    """Each with its first line. They may follow each other or stand in an array, which is never held whole."""
    buffer, at, line, depth, decode = "", 0, 1, 0, json.JSONDecoder().raw_decode
    while True:
        gap = _BETWEEN_RECORDS.match(buffer, at)[0]  # type: ignore[index]
        at, line, depth = at + len(gap), line + gap.count("\n"), depth + gap.count("[") - gap.count("]")
        try:
            value, end = decode(buffer, at)
        except json.JSONDecodeError as error:
            # Only an error in the last line may be one of a record that is not yet whole.
            rest, is_broken = buffer[at:], buffer.find("\n", error.pos) >= 0
            if not is_broken and len(rest) > MAX_RECORD:
                raise too_long(f"{name}: the record that starts in line {line}") from None
            if not is_broken and (more := text.read(min(len(rest) + _JSON_BUFFER, MAX_RECORD + 1 - len(rest)))):
                buffer, at = rest + more, 0
                continue
            if not rest and not depth:
                return
            line += buffer.count("\n", at, error.pos)
            cause = f"line {line} is not valid JSON ({error.msg.removesuffix(' at')})"
            raise ValueError(f"{name}: {cause}. Mend or delete the record, or fetch the whole file.") from None
        except (RecursionError, ValueError):
            raise ValueError(f"{name}: line {line} is nested too deeply, or has too long a number. Mend it.") from None
        yield line, value
        at, line = end, line + buffer.count("\n", at, end)


def read_records(records: Iterable[tuple[int, Any]], name: str, unit: str, layout: Layout) -> Iterator[Entry]:
    """Many programs leave an empty field out, so only a column that no early record has is an error."""
    place, early, fields = f"{name}: {unit}", [], dict[Any, None]()
    records = (_checked(number, record, place) for number, record in records)
    for number, record in islice(records, _RECORDS_TO_FIND_A_COLUMN):
        early.append((number, record))
        fields |= dict.fromkeys(record)
        if not layout.of_words and set(map(folded, layout.names)) <= set(map(folded, fields)):
            break
    if not early:
        return
    columns, lacking = [list(fields)[at] for at in layout.positions(list(fields), name)], None
    for number, record in chain(early, records):
        if lacking is None and columns[0] not in record:
            lacking = number
        yield place, number, [record.get(column) for column in columns]
    if lacking is not None:
        advise(f"{place} {lacking} has no {columns[0]!r}. A missing field counts as empty.")


def _checked(number: int, record: Any, place: str) -> tuple[int, Mapping[Any, Any]]:
    if not isinstance(record, Mapping):
        raise ValueError(f"{place} {number} is not a record with named fields, but {record!r:.60}. Mend it.")
    return number, record
