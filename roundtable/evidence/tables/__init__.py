"""Tables as SQL sees them: `totals` and `columns` prepare one, `syntax` reads a query, and `engine` runs it."""
