"""The paper's definitions, with no solver.

Numbers such as Def. 3.15 are those of A. Gerhardus, "Characterization of causal ancestral graphs for time
series with latent confounders", arXiv:2112.08417, first version.
"""
