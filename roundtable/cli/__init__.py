"""The `roundtable` command."""
