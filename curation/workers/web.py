import gc
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from curation.workers.children import Child, StartupError, die_with_parent


@contextmanager
def listening(host: str, port: int) -> Iterator[socket.socket]:
    """Bound here, not in gunicorn, so that a taken port is reported before anything else starts."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise StartupError(
            f"Cannot listen on {host}:{port}: {cause}. Try another --port or --host."
        ) from error
    with listener:
        yield listener


def web_server(listener: socket.socket) -> Child:
    return Child(lambda: _Gunicorn(listener).run())


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._listener.fileno()}",
            # A second process would cost 70 MB.
            "workers": 1,
            "threads": 16,
            "preload_app": True,
            "loglevel": "warning",
            "control_socket_disable": True,
            # Left to itself, it would keep the port from a restart for a while.
            "post_fork": lambda _server, _worker: die_with_parent(),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        application = get_wsgi_application()
        # Imports every view, so that the collector can be told never to walk all that again.
        get_resolver().check()
        gc.freeze()
        return application
