"""All that is particular to Stanford's programs: their files, their reading of bytes, and stand-ins for them."""
