"""The Dask back end. It needs the `distributed` extra, so it is imported only when a client is given."""
