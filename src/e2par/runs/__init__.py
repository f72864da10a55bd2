"""Runs: the coordinator, its leases, the drivers that carry them, and the run folder."""
