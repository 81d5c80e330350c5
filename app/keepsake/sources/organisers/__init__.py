"""Calendars, contacts, journals and notebooks."""
