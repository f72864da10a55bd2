from contextlib import closing

import pytest
from cluster.loopback import Loopback, wait_for


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A scheduler, and one worker with two threads that no test kills."""
    distributed = pytest.importorskip("distributed")
    with closing(Loopback(tmp_path_factory.mktemp("dask"))) as cluster:
        cluster.add_worker(threads=2)
        with distributed.Client(cluster.address, set_as_default=False) as cluster.client:
            wait_for(cluster.client.nthreads)
            yield cluster


@pytest.fixture
def empty(tmp_path_factory):
    """A scheduler with no worker."""
    pytest.importorskip("distributed")
    with closing(Loopback(tmp_path_factory.mktemp("dask"))) as cluster:
        yield cluster
