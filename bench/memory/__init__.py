"""A service that surges into memory that batch holds."""
