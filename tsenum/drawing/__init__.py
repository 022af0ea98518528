"""Pictures of graphs: a row for each series, time running left to right.

`panels` says what is shown, `routing` where the edges run, and `plot` and `page` turn that into one `scene` of
simple shapes. `svg`, `tikz` and `canvas` (PDF and PNG) only write a scene out.
"""

from tsenum.drawing.figure import Figure, check_target, draw, notebook_svg
from tsenum.drawing.panels import Panel

__all__ = ["Figure", "Panel", "check_target", "draw", "notebook_svg"]
