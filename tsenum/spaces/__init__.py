"""Whole spaces: cubes, symmetry, the compiled kernel and stored runs."""
