"""The dashboard and log lines of a run in progress."""
