"""Prometheus metrics, and the health endpoints beside them."""

from collections.abc import Callable, Iterable, Iterator
from threading import Thread
from typing import Any, cast
from wsgiref.types import StartResponse, WSGIApplication

import structlog
from prometheus_client import REGISTRY, Histogram, make_wsgi_app
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from redis import RedisError
from waitress.server import create_server

from roundtable.config.errors import ConfigError
from roundtable.config.prices import MILLION
from roundtable.engine import Engine
from roundtable.store import keys, trouble, try_writing
from roundtable.store.agenda import POOLS

JOBS = Histogram("roundtable_job_seconds", "Jobs in this worker", ["effect", "outcome"], buckets=(0.1, 1, 5, 30, 120))

log = structlog.get_logger()


class Shared(Collector):
    """What Redis knows, which is the same from every process."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def describe(self) -> Iterable[Metric]:
        return ()

    def collect(self) -> Iterator[Metric]:
        ledger, caps = self.engine.ledger, self.engine.ledger.shared_caps().values()
        yield _gauge("spend_usd", "Spend against each cap", "cap", {cap.name: ledger.settled_usd(cap) for cap in caps})
        yield _gauge("cap_usd", "Each cap", "cap", {cap.name: cap.limit / MILLION for cap in caps})
        yield _gauge(
            "debates",
            "Debates with a slot, or waiting for one",
            "state",
            dict(zip(("running", "waiting"), ledger.slots(), strict=True)),
        )
        yield _gauge(
            "queued_jobs",
            "Jobs waiting for a worker",
            "pool",
            {p: self.engine.agenda.queue(keys.SLACK, p).count for p in POOLS},
        )
        yield GaugeMetricFamily("roundtable_halted", "Whether stop-all is in force", value=ledger.halted())
        reached = CounterMetricFamily(
            "roundtable_status_changes", "Times that a debate took a status", labels=["status"]
        )
        for status, count in cast(dict[bytes, bytes], self.engine.redis.hgetall(keys.STATUSES)).items():
            reached.add_metric([status.decode()], int(count))
        yield reached
        attempts = CounterMetricFamily("roundtable_webhooks", "Attempts to deliver", labels=["webhook", "outcome"])
        for labels, number in self.engine.deliveries.counts().items():
            attempts.add_metric(labels, number)
        yield attempts
        waiting = {name: len(self.engine.deliveries.retrying(name)) for name in self.engine.webhooks}
        yield _gauge("webhooks_retrying", "Debates with a message that awaits another try", "webhook", waiting)


def serve(address: str | None, default_port: int, engine: Engine, ready: Callable[[], bool]) -> None:
    """Serve /metrics, /healthz (the process is up) and /readyz (it can do its job)."""
    REGISTRY.register(Shared(engine))
    prometheus = make_wsgi_app()

    def app(environ: dict[str, Any], respond: StartResponse) -> Iterable[bytes]:
        path, why = environ["PATH_INFO"], ""
        try:
            if path == "/metrics":
                return cast(Iterable[bytes], prometheus(environ, respond))
            if path == "/readyz":
                try_writing(engine.redis)
            well = path == "/healthz" or ready()
            status = "404 Not Found" if path not in ("/healthz", "/readyz") else "200 OK" if well else "503 Not Ready"
        except RedisError as error:
            status, why = "503 Redis Unavailable", f"\n{trouble(error)}"
        respond(status, [("Content-Type", "text/plain")])
        return [(status + why).encode()]

    try:
        port = listen(app, address or f"127.0.0.1:{default_port}", "ROUNDTABLE_METRICS", threads=2)
    except ConfigError:
        if address:
            raise
        port = listen(app, "127.0.0.1:0", "ROUNDTABLE_METRICS", threads=2)  # a second process on the same host
    log.info("metrics", port=port)


def listen(app: WSGIApplication, address: str, setting: str, threads: int) -> int:
    """Serve a WSGI application in the background, and return its port."""
    try:
        server: Any = create_server(app, listen=address, threads=threads, max_request_body_size=2**21)
    except (OSError, ValueError) as error:
        raise ConfigError(f"Cannot listen on {address} ({error}). Set {setting} to a free host:port.") from None
    Thread(target=server.run, daemon=True).start()
    return int(getattr(server, "effective_port", 0))


def _gauge(name: str, meaning: str, label: str, values: dict[str, Any]) -> Metric:
    gauge = GaugeMetricFamily(f"roundtable_{name}", meaning, labels=[label])
    for value, amount in values.items():
        gauge.add_metric([value], amount)
    return gauge
