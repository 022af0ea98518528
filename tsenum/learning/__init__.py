"""From measurements to a ts-DPAG, and scores for what was learned."""
