"""Theory, sampled tree sizes and the comparison of corners."""
