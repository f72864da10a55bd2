"""Theory, sampled tree sizes and forecasts."""
