"""The same steps as steps.py, for many rows. gram_blocks.py needs one NumPy call a step at most."""
