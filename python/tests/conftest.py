import shutil

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "nvcc: needs the CUDA toolkit, and skips without it")


def pytest_runtest_setup(item):
    if item.get_closest_marker("nvcc") and not shutil.which("nvcc"):
        pytest.skip("nvcc is not on the PATH")


@pytest.fixture(autouse=True, scope="session")
def private_caches(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("warpsim-cache")))
        patch.setenv("TRITON_CACHE_DIR", str(tmp_path_factory.mktemp("triton-cache")))
        yield
