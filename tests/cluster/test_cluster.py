"""A real cluster of separate processes must give what one machine gives."""

import gzip
import io
import json
import os
import pickle
import zipfile
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from support import (
    ANY_PORT,
    AWKWARD,
    WIDE,
    AfterEpoch,
    assert_same_model,
    cells_of,
    crowded_sentences,
    learns_little,
    write_corpus,
    zipf_sentences,
)

import gensim_glove
from gensim_glove import Cooccurrence, Documents, GloVe, load_vectors
from gensim_glove._cli import main
from gensim_glove._cluster.shards import shards_of
from gensim_glove._model.cooccurrence import unwrap
from gensim_glove._text.corpus import IterableCorpus

distributed = pytest.importorskip("distributed")
bags = pytest.importorskip("dask.bag")

SENTENCES = zipf_sentences(1500, 1500)
SMALL = {"vector_size": 12, "epochs": 3, "min_count": 2}
CROWDED = crowded_sentences()

pytestmark = learns_little


def start_cluster(n_workers):
    return distributed.LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        silence_logs=50,
        **ANY_PORT,
    )


@pytest.fixture(scope="module")
def shared_client():
    with start_cluster(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def client(shared_client):
    shared_client.wait_for_workers(2, timeout=60)
    return shared_client


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus.txt", SENTENCES)


@pytest.fixture
def crowded(tmp_path):
    return write_corpus(tmp_path / "crowded.txt", CROWDED)


def trained_further(corpus, client, epochs, callbacks=(), **arguments):
    """The start is computed here. On a cluster, its passes would take most of a test's time."""
    model = GloVe(corpus_file=corpus, **WIDE | {"epochs": 1}, **arguments)
    model.client = client
    model.train(corpus_file=corpus, total_words=model.corpus_total_words, epochs=epochs, callbacks=callbacks)
    return model


@pytest.mark.parametrize("make", [GloVe, GloVe.paper, partial(GloVe, symmetric=False)])
@pytest.mark.usefixtures("shared_epochs")
def test_vectors_equal_a_local_run(client, crowded, make):
    remote, local = (make(corpus_file=crowded, client=where, **WIDE) for where in (client, None))
    assert_same_model(remote, local)
    assert (remote.corpus_count, remote.corpus_total_words) == (local.corpus_count, local.corpus_total_words)


def test_small_counts_stay_on_one_worker_and_give_the_same_vectors(client):
    assert_same_model(GloVe(SENTENCES, client=client, **SMALL), GloVe(SENTENCES, **SMALL))


@pytest.mark.parametrize("n_partitions", [1, 20])
def test_a_bag_of_any_tokens(client, n_partitions):
    sentences = [[(word, 1) if word.endswith("7") else word for word in sentence] for sentence in SENTENCES[:300]]
    bag = bags.from_sequence(sentences, npartitions=n_partitions)
    assert_same_model(GloVe(bag, client=client, **SMALL), GloVe(sentences, **SMALL))


def test_copies_are_found_across_workers(client):
    spam = [f"w{number}" for number in range(60)]
    text = [line for at, sentence in enumerate(SENTENCES) for line in [sentence, spam][: 1 + (at % 100 == 99)]]
    remote, local = (GloVe(client=where, **SMALL).count(text) for where in (client, None))
    assert cells_of(remote) == cells_of(local)
    assert local["w58", "w59"] < GloVe(max_copies=0, **SMALL).count(text)["w58", "w59"] - 5


def test_several_files_by_relative_path(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = write_corpus(tmp_path / "a.txt", SENTENCES[:500]).read_bytes()
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(text))
    (tmp_path / "c.txt").write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    (tmp_path / "d.txt").touch()
    assert_same_model(GloVe(corpus_file=".", client=client, **SMALL), GloVe(SENTENCES[:500] * 3, **SMALL))


@pytest.mark.parametrize("arguments", [{}, {"phrases": True}, {"tokenizer": lambda text: text.split()[::-1]}])
def test_documents_are_read_on_the_workers(client, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    texts = [" ".join(sentence).title() + " New York." * (at % 30 == 0) for at, sentence in enumerate(SENTENCES)]
    os.mkdir("crawl")
    lines = "".join(json.dumps({"body": text}) + "\n" for text in texts[:400])
    (tmp_path / "crawl/a.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    with zipfile.ZipFile("crawl/b.zip", "w") as archive:
        archive.writestr("b.csv", "\n".join(["body", *texts[400:900]]))
    pytest.importorskip("pandas").DataFrame({"body": texts[900:]}).to_parquet("crawl/c.parquet")
    (tmp_path / "crawl/README.md").write_text("No document.")
    documents = Documents("crawl", text="body", **arguments)
    local = GloVe(Documents(texts, **arguments), **SMALL)
    assert ("new_york" in local.wv) == ("phrases" in arguments)
    assert len(shards_of(IterableCorpus(documents), 3)) > 1
    assert_same_model(GloVe(documents, client=client, **SMALL), local)


@pytest.mark.usefixtures("shared_epochs")
def test_workers_of_several_threads(crowded):
    options = {"threads_per_worker": 3, "processes": False, "host": "127.0.0.1", **ANY_PORT}
    options["protocol"] = "tcp"
    with distributed.Client(n_workers=2, set_as_default=False, **options) as client:
        assert_same_model(
            *(GloVe(corpus_file=crowded, client=where, **WIDE | {"epochs": 1}) for where in (client, None))
        )


@pytest.mark.parametrize(("n_cells", "expected"), [(4e7, 1), (1e9, 4)])
def test_only_long_epochs_are_shared(client, n_cells, expected):
    from gensim_glove._cluster.remote_trainer import _choose_groups
    from gensim_glove._cluster.workers import Workers

    job = SimpleNamespace(stripes=[SimpleNamespace(n_cells=n_cells / 64)] * 64, is_tied=True)
    assert _choose_groups(job, Workers(client)) == expected


def test_each_round_keeps_all_workers_busy(client):
    from gensim_glove._cluster.workers import Workers

    workers = Workers(client)
    for bit in 1, 2:
        assert {workers._home_of(group) for group in range(workers.n_groups) if group & bit} == set(client.nthreads())


def test_counts_stay_on_the_workers_and_can_be_used(client, corpus, tmp_path):
    remote, local = (Cooccurrence.from_corpus(corpus_file=corpus, client=where) for where in (client, None))
    assert all(client.has_what().values())
    assert len(pickle.dumps([stripe.future for stripe in unwrap(remote).stripes])) < remote.nnz
    assert remote["w1", "w2"] == local["w1", "w2"] > 0
    remote.save(tmp_path / "counts")
    assert cells_of(Cooccurrence.load(tmp_path / "counts")) == cells_of(local)
    assert cells_of(pickle.loads(pickle.dumps(remote))) == cells_of(local)
    expected = GloVe(cooccurrence=local, vector_size=12)
    for counts, where in (remote, client), (remote, None), (local, client):
        assert_same_model(GloVe(cooccurrence=counts, vector_size=12, client=where), expected)


@pytest.mark.usefixtures("shared_epochs")
def test_fine_tuning_with_a_weighting_function(client):
    arguments = {"pretrained": GloVe(CROWDED[:20], **WIDE).wv, "weighting": lambda x: np.tanh(x / 5), **WIDE}
    assert_same_model(GloVe(CROWDED, client=client, **arguments), GloVe(CROWDED, **arguments))


@pytest.mark.usefixtures("shared_epochs")
def test_weights_are_fetched_now_and_then(client, crowded, monkeypatch):
    monkeypatch.setattr("gensim_glove._cluster.remote_trainer._SECONDS_AT_RISK", 0)
    assert_same_model(trained_further(crowded, client, 2), trained_further(crowded, None, 2))


def test_callbacks_and_a_checkpoint_that_moves_between_cluster_and_machine(client, corpus, tmp_path):
    def crash(model):
        raise ZeroDivisionError

    arguments = {"corpus_file": corpus, "checkpoint": tmp_path / "run", **SMALL, "epochs": 6}
    for where, epoch in (client, 2), (None, 4):
        with pytest.raises(ZeroDivisionError):
            GloVe(**arguments, client=where, callbacks=[AfterEpoch(crash, epoch)])
    seen = []
    model = GloVe(
        **arguments, client=client, callbacks=[AfterEpoch(lambda model: seen.append(len(model.loss_history)))]
    )
    assert seen == [4, 5, 6]
    assert_same_model(model, GloVe(SENTENCES, **SMALL | {"epochs": 6}))


def test_errors_are_those_of_a_local_run(client, corpus):
    with pytest.raises(ValueError, match=r"latin1.txt is not UTF-8"):
        GloVe(corpus_file=AWKWARD / "corpus/latin1.txt", client=client)
    with pytest.raises(RuntimeError, match="empty"):
        GloVe(corpus_file=AWKWARD / "corpus/empty.txt", client=client)
    with pytest.raises(FloatingPointError, match="alpha"):
        GloVe.paper(corpus_file=corpus, alpha=50, x_max=1, client=client, **SMALL)
    with pytest.raises(TypeError, match="bag"):
        Cooccurrence.from_corpus(iter(SENTENCES), client=client)
    with pytest.raises(TypeError, match=r"distributed\.Client"):
        GloVe(SENTENCES, client="an address")


def test_another_version_is_refused(client, corpus):
    def set_version(version):
        import gensim_glove

        gensim_glove.__version__ = version

    odd_one = [next(iter(client.nthreads()))]
    client.run(set_version, "0.0.0", workers=odd_one)
    try:
        with pytest.raises(RuntimeError, match=r"gensim_glove version 0\.0\.0"):
            GloVe(corpus_file=corpus, client=client)
    finally:
        client.run(set_version, gensim_glove.__version__, workers=odd_one)


@pytest.mark.parametrize("flags", [[], ["--phrases"]])
def test_command_line(client, corpus, tmp_path, flags):
    output = tmp_path / "out.kv"
    assert main(["train", str(corpus), "-o", str(output), "-q", "--scheduler", client.scheduler.address, *flags]) == 0
    np.testing.assert_array_equal(
        load_vectors(output).vectors, GloVe(Documents(SENTENCES, phrases=bool(flags))).wv.vectors
    )


@pytest.mark.parametrize("flags", [[], ["--text-column", "body"]])
def test_a_pipe_is_refused(client, tmp_path, monkeypatch, capsys, flags):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"body\nsome words\n")))
    assert main(["train", "-", "-o", str(tmp_path / "out.kv"), "--scheduler", client.scheduler.address, *flags]) == 1
    assert "a cluster cannot read" in capsys.readouterr().err


def test_a_worker_killed_while_counting(client, tmp_path):
    mark = tmp_path / "killed"

    def die_once(sentence):
        if sentence == SENTENCES[1000] and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), 9)
        return sentence

    bag = bags.from_sequence(SENTENCES, npartitions=6).map(die_once)
    assert_same_model(GloVe(bag, client=client, **SMALL), GloVe(SENTENCES, **SMALL))
    assert mark.exists()


@pytest.mark.usefixtures("shared_epochs")
def test_a_worker_killed_while_training(client, crowded, tmp_path):
    calls, mark, this_process = tmp_path / "calls", tmp_path / "killed", os.getpid()

    def weighting(counts):
        if os.getpid() != this_process:
            with calls.open("a") as file:
                file.write(".")
            if calls.stat().st_size > 100 and not mark.exists():  # An epoch has 64 blocks.
                mark.touch()
                os.kill(os.getpid(), 9)
        return np.minimum(counts / 10, 1)

    remote, local = (trained_further(crowded, where, 2, weighting=weighting) for where in (client, None))
    assert mark.exists()
    assert_same_model(remote, local)


@pytest.mark.usefixtures("shared_epochs")
def test_workers_added_in_a_run_and_an_odd_number_of_them(crowded):
    with start_cluster(1) as cluster, distributed.Client(cluster, set_as_default=False) as client:

        def grow(model):
            cluster.scale(3)
            client.wait_for_workers(3, timeout=60)

        grown = trained_further(crowded, client, 2, [AfterEpoch(grow, 2)])
        assert len(client.nthreads()) == 3
        assert_same_model(grown, trained_further(crowded, None, 2))
        counts, local = (Cooccurrence.from_corpus(corpus_file=crowded, client=where) for where in (client, None))
        assert (counts.to_scipy() != local.to_scipy()).nnz == 0
    with pytest.raises(RuntimeError, match="closed"):
        counts.to_scipy()


def test_subwords_equal_a_local_run(client, corpus):
    local, remote = (GloVe(corpus_file=corpus, subwords=True, client=each, **SMALL) for each in (None, client))
    assert_same_model(local, remote)
    np.testing.assert_array_equal(local.wv.vectors_ngrams, remote.wv.vectors_ngrams)
