"""Text to token ids, and the vocabulary that follows from them."""
