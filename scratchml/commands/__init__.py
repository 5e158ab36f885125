"""What `python -m scratchml` can do: demo, run and compare."""
