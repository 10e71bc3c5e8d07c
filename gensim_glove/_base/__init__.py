"""Plumbing that knows nothing of GloVe: files, scratch space, threads, progress."""
