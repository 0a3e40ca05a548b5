"""The long-running commands."""

import click

from app.cli.terminal import start_runtime
from app.errors import Refusal
from app.jobs.lanes import LANES
from app.logs import start_logging
from app.maintenance.folder_use import using_folder


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
def serve(host: str, port: int) -> None:
    """Serve the site and schedule the pulls. Without REDIS_URL, also run them."""
    from app.web import server

    server.serve(start_runtime(), host, port)


@click.command()
@click.option(
    "--lane",
    "lanes",
    multiple=True,
    default=LANES,
    type=click.Choice(LANES),
    help="Work only this lane. May be repeated.",
)
def worker(lanes: tuple[str, ...]) -> None:
    """Run RQ workers for the pulls and jobs that `pricefold serve` schedules."""
    from app.jobs.rq_workers import run_workers

    runtime = start_runtime()
    if not runtime.settings.redis_url:
        raise Refusal("A worker needs REDIS_URL. Without Redis, `pricefold serve` runs the jobs.")
    runtime.close()
    start_logging(runtime.settings.log_level)
    with using_folder(runtime.settings):
        run_workers(runtime.settings, lanes)
