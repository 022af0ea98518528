"""Each property as clauses over named variables. Knows no solver; `encodings/README.md` is the specification."""
