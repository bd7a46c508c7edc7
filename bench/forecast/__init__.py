"""The forecast of use, replayed on traces."""
