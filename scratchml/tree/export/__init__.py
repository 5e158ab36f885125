"""A fitted tree as text (text.py) or as a picture (graphviz.py and plot.py, sharing boxes.py)."""
