"""The trees of histogram.py, from histograms: subtraction.py. The other trees use tree/fast/."""
