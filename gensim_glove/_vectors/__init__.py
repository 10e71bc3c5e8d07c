"""What works on any `KeyedVectors`."""
