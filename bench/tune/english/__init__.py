"""The recipe of the ready English model."""
