"""Each algorithm as slow, obvious loops: the specification that the fast one is tested against."""
