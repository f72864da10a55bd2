"""Running an E2C folder: its config, screen and restart rules."""
