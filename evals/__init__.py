"""`make eval`: the brief against a plain answer and a single agent, on decisions whose best outcome is known."""
