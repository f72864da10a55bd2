"""Orders, goals, restart rules and walks: values only."""
