"""What searches: the protocol, and a folder for each engine."""
