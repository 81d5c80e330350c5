"""Measuring answers, and fitting the policy that gives each question its evidence."""
