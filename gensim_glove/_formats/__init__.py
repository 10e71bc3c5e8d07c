"""Files that other tools read and write: word vectors, and the raw files of Stanford's programs."""
