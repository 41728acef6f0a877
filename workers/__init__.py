"""Everything slow: the RQ pool, the sweeper, and the jobs that carry out effects."""
