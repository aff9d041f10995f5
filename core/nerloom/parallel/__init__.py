"""Work in several processes: on this machine, or on a dask.distributed cluster."""
