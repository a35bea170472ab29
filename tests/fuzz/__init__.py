"""Drives the fuzz targets."""
