"""A folder that `mapping.py` puts on PYTHONPATH, for the sake of its `sitecustomize.py`."""
