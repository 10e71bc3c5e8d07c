"""Files of word vectors that other tools read and write."""
