import os
import shutil
import tempfile

import pytest

import clusters
from lab import Lab
from servers import Servers


@pytest.fixture(scope="session")
def servers():
    folder = tempfile.mkdtemp(prefix="odsrecon-warehouse-")
    os.chmod(folder, 0o1777)  # as root, PostgreSQL runs under its own account
    started = Servers(folder)
    try:
        clusters.start_clusters(started)
        yield started
    finally:
        started.stop()
        shutil.rmtree(folder)


@pytest.fixture
def lab(servers, tmp_path):
    return Lab(servers, tmp_path)


@pytest.fixture(scope="module")
def once(servers):
    """once(make, *arguments) calls make(servers, *arguments) only the first time: loading a cluster is slow."""
    made = {}

    def get(make, *arguments):
        if (make, arguments) not in made:
            made[make, arguments] = make(servers, *arguments)
        return made[make, arguments]

    return get
