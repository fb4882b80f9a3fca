"""The types that every stage shares. Imports nothing from the stages."""
