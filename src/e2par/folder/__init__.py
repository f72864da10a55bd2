"""The run folder: its database and plain files."""
