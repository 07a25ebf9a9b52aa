import threading

import pytest

from .server import StandIn


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with StandIn() as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
        yield stand_in
        stand_in.closing.set()
        stand_in.shutdown()
