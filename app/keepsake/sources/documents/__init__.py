"""Readers for PDF, Word, saved web pages and tables."""
