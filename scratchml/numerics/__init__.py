"""Arrays in, arrays out: the numerical pieces that several models share."""
