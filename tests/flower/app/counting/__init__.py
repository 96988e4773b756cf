"""The app of the tests. It imports fedplan only if RECORD_TO names a file for the trace."""
import os

RECORD_TO = os.environ.get("RECORD_TO")
