"""What is particular to Stanford's programs: their files, their flags, and their ways with bytes and ties."""
