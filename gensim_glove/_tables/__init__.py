"""Tables, in files or in memory, and the edges and ratings that they list."""
