"""Neuromem's streaming protocol: memories arrive in time order, with questions in between."""
