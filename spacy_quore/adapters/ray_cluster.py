"""A connection to Ray: a cluster of our own that stays on loopback, or a running one."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from ..formats.extras import needs_extra

with needs_extra("ray", "ray[data]"):
    import ray

LOCAL = "local"

# Workers' output would land among results on standard output. It stays in Ray's log files.
_QUIET: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.ERROR}
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
_CONNECT_SECONDS = 10


@contextmanager
def cluster(address: str | None = None, *, cpus: int | None = None) -> Iterator[None]:
    """Use the connection that this process has, or make one for the length of the block.

    address: "HOST:PORT" or "auto" for a running cluster. "local" or None starts one.
    cpus: For a cluster that is started here. By default all the machine's.
    """
    if ray.is_initialized():
        if address not in (None, "auto"):
            raise ValueError(f"Ray is already connected. Leave out the address {address!r}.")
        yield
        return
    with ExitStack() as stack:
        stack.callback(ray.shutdown)
        if address in (None, LOCAL):
            stack.enter_context(_private())
            ray.init(LOCAL, num_cpus=cpus, include_dashboard=False, **_QUIET)
        else:
            _check_reachable(address)
            ray.init(address, **_QUIET)
        yield


@contextmanager
def _private() -> Iterator[None]:
    """Ray's settings are not enough. On Linux it listens on every interface unless the variable
    was set before `import ray`, and it swaps a loopback node address for the machine's. Its API
    server, which no setting stops, queries cloud metadata addresses even with statistics off.

    If a release renames either internal, `patch` raises and no cluster starts.
    """
    with (
        patch.dict(os.environ, _LOOPBACK),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield


def _check_reachable(address: str) -> None:
    """Ray would retry for minutes."""
    if address == "auto":
        return
    place = urlsplit(f"//{address}")
    if "://" in address or not place.port:
        raise ValueError(
            f"{address} is not HOST:PORT, auto or local. Ray Data does not run through Ray Client "
            "(ray://), so run this on a node of the cluster."
        )
    try:
        socket.create_connection((place.hostname, place.port), _CONNECT_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"No Ray cluster answers at {address}: {error}.") from error
