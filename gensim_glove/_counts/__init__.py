"""Token ids to co-occurrence counts, laid out in stripes and blocks."""
