"""The definitions of the shipped cases, one module per fixture file, and `fill`, which writes them."""
