import gc
import os
import shutil
import signal
import tempfile
from uuid import uuid4

import pytest
from support import ROOT, SHARED, Folder


def pytest_configure(config):
    """Keep fixtures of any scope from the user's cache, and let signals stop processes."""
    caches = tempfile.TemporaryDirectory(prefix="evaltui-caches-", ignore_cleanup_errors=True)
    os.environ["XDG_CACHE_HOME"] = caches.name
    config.add_cleanup(caches.cleanup)
    # Under nohup or `&` these are ignored, and processes that tests stop would inherit that.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


def pytest_collection_finish():
    """As in the command. Else the collector would walk all the tests again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def _private_environment(monkeypatch):
    """No test sees a real key, a real provider's address or the user's own settings."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "EVALTUI_")) or name.lower().endswith(
            "_proxy"
        ):
            monkeypatch.delenv(name)
    for name in ("NO_COLOR", "VISUAL", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("EVALTUI_USER", "reviewer")
    # Each test starts with an empty cache, so none passes on what another has scored.
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.join(os.environ["XDG_CACHE_HOME"], uuid4().hex))


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def samples(tmp_path):
    for name in ("sample_runs", "ground_truth"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "evaltui.toml", tmp_path)
    return Folder(tmp_path, "sample_runs/v12", "sample_runs/v13")


@pytest.fixture
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("the real runs are not beside this checkout")
    return SHARED
