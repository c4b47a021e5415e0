"""Publishing: a separate repository that has the PUBLIC files, and no trace of any other."""
