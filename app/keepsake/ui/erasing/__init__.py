"""Erasing for good: choosing what, the preview, and the receipts."""
