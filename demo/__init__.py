"""A short tour of Tactile on a real control plane."""
