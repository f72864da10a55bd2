"""One invocation of a run: it joins a coordinator to workers, a run folder and the clock."""
