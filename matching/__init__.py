"""Plain records in, explained verdicts out. No database, no Flask and no network."""

import os

# Our matrices are small: threads would only spin on a busy host, and make training unrepeatable.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
