"""Support vector machines: the boundary that keeps the widest margin from the data."""
