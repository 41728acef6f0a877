"""`make eval`: Roundtable's brief against one plain answer, on decisions whose best outcome is known."""
