"""The ways to search. Each has a folder or a module here. They know nothing of views or storage."""

from e2par.methods.backtrack import BACKTRACK
from e2par.methods.beam import BEAM
from e2par.methods.improve import IMPROVE

__all__ = ["BACKTRACK", "BEAM", "IMPROVE", "METHODS"]

METHODS = {method.name: method for method in (BACKTRACK, BEAM, IMPROVE)}
"""The first for a goal is the one that `--goal` chooses."""
