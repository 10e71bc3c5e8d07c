"""Duplicates, against a comparison of all pairs."""

import itertools
import math
import pickle
import random
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
from gensim.models.doc2vec import TaggedDocument
from support import LEE

from gensim_glove import DocGloVe

NEWS = Path(LEE).read_text(encoding="utf-8")
SENTENCES = list(dict.fromkeys(part.strip() for part in NEWS.split(". ") if 5 < len(part.split()) <= 15))
small = partial(DocGloVe, vector_size=8, epochs=1, window=5)

pytestmark = pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")


@pytest.fixture(scope="module")
def drifting():
    """Each document is an earlier one with a small change, so that duplicates form chains."""
    chance, documents = random.Random(0), [[], list("aabcdefghijk"), []]
    while len(documents) < 150:
        words = list(chance.choice([words for words in documents if words]))
        words[chance.randrange(len(words))] = chance.choice("abcdefghijklmnopqrstuvwxyz")
        documents.append(words)
    bags = list(map(Counter, documents))
    having = Counter(word for bag in bags for word in bag)

    def weight(bag):
        return sum(count * math.log((148 + 1) / (having[word] + 0.5)) ** 2 for word, count in bag.items())

    def similarity(a, b):
        first, second = bags[a], bags[b]
        is_capped = first - second and second - first or first == second and documents[a] != documents[b]
        return min(weight(first & second) / weight(first | second), 0.9 if is_capped else 1)

    pairs = itertools.combinations([row for row, bag in enumerate(bags) if bag], 2)
    return small(documents), {(a, b): similarity(a, b) for a, b in pairs}


@pytest.mark.parametrize("threshold", [0.3, 0.8, 0.95, 1])
def test_pairs_and_groups_follow_their_definitions(drifting, threshold):
    model, similarities = drifting
    expected = {pair: value for pair, value in similarities.items() if value >= threshold - 1e-9}
    found = list(model.near_duplicates(threshold))
    assert [pair[:2] for pair in found] == list(expected) != []
    assert [pair[2] for pair in found] == pytest.approx(list(expected.values()), abs=1e-3)
    groups, left = [], list(range(150))
    while left:
        groups.append([row for row in left if row == left[0] or (left[0], row) in expected])
        left = [row for row in left if row not in groups[-1]]
    assert model.duplicate_groups(threshold) == [group for group in groups if len(group) > 1]


def test_a_telling_word_or_a_footer_makes_no_duplicates():
    footer = " ".join(NEWS.split()[:110])
    signed = [f"{text} {footer}" if row < 100 else text for row, text in enumerate(SENTENCES)]
    others = [f"{name} payment was declined" for name in ("Klarna", "Paypal", "Venmo")]
    texts = [*others, "Quokka bites", "Toner leaks", *signed, signed[0].upper()]
    assert [group for group in small(texts).duplicate_groups(0.95) if group[0] < 105] == [[5, len(texts) - 1]]


@pytest.mark.parametrize(("one", "other"), [("Order 5521", "Order 5522"), ("By Klarna", "By Paypal")])
def test_however_long_a_document_is_another_name_or_number_makes_it_different(one, other):
    story = " ".join(NEWS.split()[:1000])
    texts = [f"{story} {ending}" for ending in (one, other, f"{one}, not", f"{one.upper()}!")]
    model = small([*texts, *SENTENCES[50:100]])
    assert [pair[:2] for pair in model.near_duplicates() if pair[0] < 4] == [(0, 2), (0, 3), (2, 3)]
    assert model.duplicate_groups()[0] == [0, 3] and model.duplicate_groups(0.9)[0] == [0, 1, 2, 3]


@pytest.mark.parametrize("n_others", [0, 11_000])
def test_a_column_of_names(n_others):
    model = small(["Walnut", "Cedar", "walnut", "Birch", "Walnut", *(f"tree{n}" for n in range(n_others))])
    assert [pair[:2] for pair in model.near_duplicates()] == [(0, 2), (0, 4), (2, 4)]
    assert model.search("cedar")[0][0] == 1


def test_a_tag_has_the_words_of_all_its_documents():
    rows = ("lost card", "a"), ("new pin", "a"), ("new card lost pin", "b"), ("lost card", "c")
    model = small([TaggedDocument(text.split(), [tag]) for text, tag in [*rows, ("new pin", "d"), ("lost card", "d")]])
    assert model.duplicate_groups() == [["a", "d"]] and model.duplicate_groups(0.9) == [["a", "b", "d"]]


def test_the_same_words_in_another_order_are_no_copy():
    there, back = "Transfer from savings to checking", "Transfer from checking to savings"
    model = small(["Lost card", there, back, f"{there}!"])
    assert model.duplicate_groups() == [[1, 3]] and list(model.near_duplicates()) == [(1, 3, 1)]
    model.remove_documents([0])  # The other words get new columns.
    model = pickle.loads(pickle.dumps(model))
    model.add_documents([back.lower().split()])
    assert model.duplicate_groups() == [[1, 3], [2, 4]]


def test_a_model_that_did_not_keep_the_order_still_finds_copies():
    stored = small(["Lost card", "New pin", "lost card"]).__getstate__()
    del stored["_collection_checksums"]
    (model := DocGloVe.__new__(DocGloVe)).__setstate__(stored)
    model.add_documents(["New pin"])
    assert model.duplicate_groups() == [[0, 2], [1, 3]]
