"""Tasks: one run of a job that somebody asked for, or the standing row of a periodic job."""

from sqlalchemy import BigInteger, Column, Index, Integer, LargeBinary, Table, Text

from app.database.schema import Json, Moment, main_metadata, partial_index

QUEUED, RUNNING, DONE, FAILED = "queued", "running", "done", "failed"
SECRET_BINDING = "task {id}"

tasks = Table(
    "tasks",
    main_metadata,
    Column("id", Text, primary_key=True),  # random; a periodic job's is its name
    Column("job", Text, nullable=False),
    Column("key", Text),  # a job has one open task for a key
    Column("merchant_id", BigInteger),  # who may see it
    Column("arguments", Json),
    Column("sealed_secret", LargeBinary, info={"bound_to": SECRET_BINDING}),
    Column("state", Text, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("interruptions", Integer, nullable=False, server_default="0"),
    Column("stage", Text),
    Column("done", BigInteger),
    Column("total", BigInteger),
    Column("result", Json),
    Column("error", Text),
    Column("created_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Index("ix_tasks_state", "state", "due_at"),
    partial_index("uq_tasks_open", "job", "key", where="finished_at IS NULL", unique=True),
)
