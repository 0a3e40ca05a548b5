"""/healthz for a load balancer, and /metrics for Prometheus."""

import hmac
import logging

from flask import Blueprint, Flask, Response, abort, jsonify, request
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from app.web.current import runtime

blueprint = Blueprint("monitoring", __name__)
log = logging.getLogger(__name__)


@blueprint.get("/healthz")
def health() -> tuple[Response, int]:
    """Pages need only the databases, so a lost Redis does not take a web host out of service."""
    try:
        for db in (runtime().db, runtime().billing_db):
            with db.reading() as connection:
                connection.execute(select(1))
    except SQLAlchemyError:
        log.exception("health check failed")
        return jsonify(status="database unreachable"), 503
    return jsonify(status="ok"), 200


@blueprint.get("/metrics")
def metrics() -> Response:
    token = runtime().settings.metrics_token
    if token is None:
        abort(404)
    given = request.headers.get("Authorization", "")
    if not hmac.compare_digest(given.encode(), f"Bearer {token.get_secret_value()}".encode()):
        return Response("A bearer token is required.\n", 401, {"WWW-Authenticate": "Bearer"})
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    from app.jobs.metrics import StoredMetrics

    return Response(generate_latest(StoredMetrics(runtime())), content_type=CONTENT_TYPE_LATEST)


@blueprint.after_request
def _never_cached(response: Response) -> Response:
    response.cache_control.no_store = True
    return response


def install(app: Flask) -> None:
    app.register_blueprint(blueprint)
