import pytest
from harness import Cluster, crownhead


@pytest.fixture(scope="session")
def lasting_cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.close()


@pytest.fixture
def cluster(lasting_cluster):
    """A scheduler and two one-thread workers."""
    lasting_cluster.have_two_workers()
    return lasting_cluster


@pytest.fixture(scope="session")
def five_pieces(tmp_path_factory):
    """The tables that `generate` builds."""
    db = tmp_path_factory.mktemp("generated")
    crownhead("generate", "--pieces", 5, "--db", db)
    return db
