"""The coordinator and the ledger of a run."""
