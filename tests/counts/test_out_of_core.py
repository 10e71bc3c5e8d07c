"""A small `memory` changes where the data waits, and nothing else."""

import dataclasses
import gc
import logging
import os
import sys
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from support import assert_same_model, learns_little, write_corpus, zipf_sentences

from gensim_glove import Cooccurrence, GloVe
from gensim_glove._base.resources import available_memory, parse_memory
from gensim_glove._base.scratch import Scratch
from gensim_glove._counting import CELL
from gensim_glove._counts.stripes import Blocks

needs_limits = pytest.mark.skipif(sys.platform == "win32", reason="needs the resource module and sparse files")


@contextmanager
def limited(name, limit):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(kind := getattr(resource, name))
    resource.setrlimit(kind, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, before)


def few_open_files():
    """As many more as a new process has under a limit of 64."""
    gc.collect()
    spare = [os.open(os.devnull, os.O_RDONLY) for _ in range(61)]
    for descriptor in spare:
        os.close(descriptor)
    return limited("RLIMIT_NOFILE", max(spare) + 1)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("large") / "corpus.txt", zipf_sentences(50_000, 2000, 60))


@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
@learns_little
def test_vectors_do_not_depend_on_memory(make, corpus, tmp_path, caplog):
    arguments = {"corpus_file": corpus, "vector_size": 8, "epochs": 2}
    with caplog.at_level(logging.INFO, "gensim_glove"):
        small = make(**arguments, memory="1MB", temp_dir=tmp_path)
    assert "outgrow memory" in caplog.text
    assert_same_model(small, make(**arguments))
    assert not os.listdir(tmp_path)


def test_counts_on_disk_can_be_saved_and_added(corpus, tmp_path):
    small, large = (Cooccurrence.from_corpus(corpus_file=corpus, window=1, memory=size) for size in ("1MB", None))
    small.save(tmp_path / "counts")
    assert (Cooccurrence.load(tmp_path / "counts").to_scipy() != large.to_scipy()).nnz == 0
    assert (doubled := small + small).index_to_key == large.index_to_key
    assert (doubled.to_scipy() != 2 * large.to_scipy()).nnz == 0


@needs_limits
@learns_little
def test_few_open_files_suffice(corpus):
    train = partial(GloVe.paper, corpus_file=corpus, vector_size=4, epochs=1)
    with few_open_files():
        losses = train(memory="1MB").loss_history
    assert losses == train().loss_history


@needs_limits
@pytest.mark.parametrize("job", ["train", "save"])
def test_a_full_disk_names_the_folder_and_leaves_nothing(corpus, tmp_path, job):
    run = partial(GloVe, corpus_file=corpus, memory="1MB", temp_dir=tmp_path)
    if job == "save":
        run = partial(GloVe().count(corpus_file=corpus).save, tmp_path / "c")
    with pytest.raises(OSError) as raised, limited("RLIMIT_FSIZE", 100_000):
        run()
    assert str(tmp_path) == raised.value.filename
    assert not os.listdir(tmp_path)


@needs_limits
def test_offsets_past_32_bits(tmp_path):
    """A hole in the file stands in for the first 2**32 cells of a stripe."""
    scratch, cells = Scratch(str(tmp_path), 0), np.ones(5, CELL)
    stored = scratch.keep(np.zeros(1, CELL))
    scratch._end = 2**32 * CELL.itemsize
    scratch.keep(cells)
    blocks = Blocks(dataclasses.replace(stored, length=2**32 + 5), np.array([0, 2**32, 2**32 + 5]), 0)
    assert len(blocks.cells) == 2**32 + 5
    assert blocks.cells[2**32 :].tolist() == cells.tolist()


def test_parameters_too_large_are_refused_before_counting(corpus, monkeypatch):
    monkeypatch.setattr("gensim_glove._model.growth.available_memory", lambda: 10**6)
    monkeypatch.delattr("gensim_glove._counts.local_counter.LocalIndexedText.count")
    with pytest.raises(MemoryError, match="vector_size"):
        GloVe(corpus_file=corpus, vector_size=1000)


@pytest.mark.parametrize(("memory", "expected"), [(None, range(20_000_000, 25_000_001)), ("1GB", [10**9])])
def test_the_default_memory_leaves_room_for_the_model(corpus, memory, expected, monkeypatch):
    def note_budget(text, *arguments):
        budgets.append(text._resources.memory)
        raise ZeroDivisionError

    model, budgets = GloVe(vector_size=4000, memory=memory), []
    model.build_vocab(corpus_file=corpus)
    to_come = model.estimate_memory()["training_copy"]
    assert to_come > 20_000_000
    monkeypatch.setattr("gensim_glove._base.resources.available_memory", lambda: to_come + 50_000_000)
    monkeypatch.setattr("gensim_glove._counts.local_counter.LocalIndexedText.count", note_budget)
    with pytest.raises(ZeroDivisionError):
        model.train(corpus_file=corpus, total_words=1, epochs=1)
    assert budgets[0] in expected


@pytest.mark.parametrize(
    ("own_group", "limit_file"),
    [
        ("0::/", "memory.max"),
        ("0::/slurm/job_1/step_0", "slurm/job_1/memory.max"),
        ("4:memory:/docker/unseen", "memory/memory.limit_in_bytes"),
        ("4:hugetlb,memory:/", "memory/memory.limit_in_bytes"),
    ],
)
def test_the_limit_of_a_container_or_job_is_respected(corpus, own_group, limit_file, tmp_path, monkeypatch):
    (tmp_path / "own").write_text(f"5:cpu:/\n{own_group}\n")
    (tmp_path / limit_file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / limit_file).write_text("1000000\n")
    monkeypatch.setattr("gensim_glove._base.resources._OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr("gensim_glove._base.resources._CGROUP_ROOT", tmp_path)
    with pytest.raises(MemoryError, match=r"0\.0 GB is available"):
        GloVe(corpus_file=corpus)


@pytest.mark.parametrize(
    ("own_group", "folder", "limit", "usage", "prefix"),
    [
        ("0::/", "", "memory.max", "memory.current", ""),
        ("4:memory:/", "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    ],
)
def test_what_else_a_container_holds_is_not_available(own_group, folder, limit, usage, prefix, tmp_path, monkeypatch):
    (tmp_path / "own").write_text(own_group)
    (group := tmp_path / folder).mkdir(exist_ok=True)
    (group / limit).write_text(f"{10**12}\n")
    (group / usage).write_text(f"{10**12 - 1000}\n")
    (group / "memory.stat").write_text(f"shmem 9\n{prefix}inactive_file 200\n{prefix}active_file 30\n")
    monkeypatch.setattr("gensim_glove._base.resources._OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr("gensim_glove._base.resources._CGROUP_ROOT", tmp_path)
    assert available_memory() == 1230


def test_threads_keep_to_a_containers_quota(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # joblib takes the least of this, the affinity and cpu.max.
    assert GloVe().workers == 1


@pytest.mark.parametrize(
    ("text", "size"), [("2GB", 2 * 10**9), ("1.5 gib", 3 << 29), ("256M", 256 * 10**6), (10**7, 10**7)]
)
def test_sizes(text, size):
    assert parse_memory(text) == size


@needs_limits
def test_few_open_files_suffice_for_saved_counts(tmp_path):
    Cooccurrence.from_scipy(sparse.identity(40_000), range(40_000)).save(tmp_path / "c")
    with few_open_files():
        total = Cooccurrence.load(tmp_path / "c").to_scipy().sum()
    assert total == 40_000
