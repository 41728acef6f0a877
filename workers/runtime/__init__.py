"""What keeps a worker going: its pools, leases, sweeper and chores."""
