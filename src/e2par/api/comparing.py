"""Statistics for programs. They are apart from the rest of the API, since they are slow to import."""

from e2par.api.notebook import show_in_notebooks
from e2par.stats.compare import Comparison
from e2par.stats.compare import compare_corners as compare_corners

show_in_notebooks(Comparison, "comparison_html")
