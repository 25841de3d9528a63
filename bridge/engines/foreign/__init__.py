"""The worker's side of a user's fitted model. Each host is imported only in the process that runs it."""

from collections.abc import Mapping
from typing import Any

from bridge.engines.records import Engine


def start_host(engine: Engine, settings: Mapping[str, Any]) -> object:
    """Start the runtime in this process, ready to load one model."""
    if engine == "r":
        from bridge.engines.foreign.r import RHost

        return RHost(settings["libraries"])
    if engine == "weka":
        from bridge.engines.foreign.weka import WekaHost

        return WekaHost(settings["classpath"])
    from bridge.engines.foreign.python import EstimatorHost

    return EstimatorHost(settings["import_path"])
