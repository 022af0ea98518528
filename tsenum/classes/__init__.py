"""Markov classes without listing them: DPAGs, members, ancestry, reasons and refinement."""
