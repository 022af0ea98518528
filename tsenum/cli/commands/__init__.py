"""One module for each command, holding it as `command`.

`--help` imports them all, so they reach the library through `tsenum.<name>`, which loads on first use.
"""
