"""The driver contract, the pool, the cluster, CPUs and clocks."""
