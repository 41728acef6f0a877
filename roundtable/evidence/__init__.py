"""Sources: readers, tools, and the check on figures and quotations."""
