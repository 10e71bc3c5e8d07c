"""Clusters as people run them: started on demand, growing and shrinking, with a scheduler that has only Dask."""

import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest
from support import ANY_PORT, WIDE, assert_same_model, crowded_sentences, learns_little, write_corpus, zipf_sentences

from gensim_glove import GloVe

distributed = pytest.importorskip("distributed")

SENTENCES = zipf_sentences(1500, 1500)
SMALL = {"vector_size": 12, "epochs": 3, "min_count": 2}
DASK = "import sys; from dask.__main__ import main; main()"
WITHOUT_US = "import sys; sys.modules['gensim_glove'] = None; "


@contextmanager
def cluster_of_threads(n_workers):
    options = {"threads_per_worker": 1, "processes": False, "silence_logs": 50, **ANY_PORT}
    with distributed.LocalCluster(n_workers=n_workers, host="127.0.0.1", protocol="tcp", **options) as cluster:  # noqa: SIM117
        with distributed.Client(cluster, set_as_default=False) as client:
            yield cluster, client


def test_an_adaptive_cluster_starts_from_no_workers():
    with cluster_of_threads(0) as (cluster, client):
        cluster.adapt(minimum=0, maximum=2, interval="100ms")
        assert_same_model(GloVe(SENTENCES, client=client, **SMALL), GloVe(SENTENCES, **SMALL))


def test_a_cluster_that_will_never_have_workers_is_refused(monkeypatch):
    monkeypatch.setattr("gensim_glove._cluster.workers._SECONDS_TO_WAIT", 0.1)
    with cluster_of_threads(0) as (_, client), pytest.raises(RuntimeError, match="no workers"):
        GloVe(SENTENCES, client=client)


@learns_little
@pytest.mark.parametrize(("make", "epochs"), [(GloVe, 1), (GloVe.paper, 3)])  # The start makes passes too.
def test_each_epoch_is_shared_among_the_workers_of_its_time(make, epochs, monkeypatch, shared_epochs):
    from gensim_glove._cluster import remote_trainer

    def run(*arguments, **options):
        n_workers = next(plan, 2)
        cluster.scale(n_workers)
        while len(client.nthreads()) != n_workers:
            time.sleep(0.02)
        busy.append(set())
        return real_run(*arguments, **options)

    def note_worker(*arguments):
        busy[-1].add(distributed.get_worker().address)
        return real_epoch(*arguments)

    real_run, real_epoch, plan, busy = remote_trainer.RemoteTrainer.run, remote_trainer.Epoch, iter([1, 4, 3]), []
    monkeypatch.setattr(remote_trainer.RemoteTrainer, "run", run)
    monkeypatch.setattr(remote_trainer, "Epoch", note_worker)
    with cluster_of_threads(1) as (cluster, client):
        train = partial(make, crowded_sentences(), **WIDE | {"epochs": epochs})
        assert_same_model(train(client=client), train())
    assert [len(addresses) for addresses in busy[:3]] == [1, 4, 3]


def test_the_scheduler_needs_only_dask_and_a_worker_says_what_it_lacks(tmp_path):
    def start(name, prelude, *arguments):
        (folder := tmp_path / name).mkdir()
        options = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-c", prelude + DASK, *arguments, *options, "--scheduler-file", str(address_file)]
        process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)

    address_file, corpus = tmp_path / "scheduler.json", write_corpus(tmp_path / "corpus.txt", SENTENCES)
    with ExitStack() as stack:
        start("scheduler", WITHOUT_US, "scheduler", "--port", "0")
        start("worker", "", "worker", "--no-nanny", "--nthreads", "2")
        client = stack.enter_context(distributed.Client(scheduler_file=str(address_file), set_as_default=False))
        client.wait_for_workers(1, timeout=60)
        expected = GloVe(SENTENCES, **SMALL)
        assert_same_model(GloVe(corpus_file=corpus, client=client, **SMALL), expected)
        assert_same_model(GloVe(SENTENCES, client=client, **SMALL), expected)

        start("bare worker", WITHOUT_US, "worker", "--no-nanny", "--nthreads", "1")
        client.wait_for_workers(2, timeout=60)
        with pytest.raises(RuntimeError, match="cannot run gensim_glove.*Install it there"):
            GloVe(SENTENCES, client=client, **SMALL)
