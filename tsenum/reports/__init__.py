"""The generated pages of `results/`: the census and the gallery."""
