"""One module for each outside framework. None is imported until it is used."""
