"""A catalogue of wrong ports, modelled in Python: `mutate` scores fixtures on it, and `verify` diagnoses with it."""
