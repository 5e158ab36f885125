"""The gradient of tsne.py, for maps of many points."""
