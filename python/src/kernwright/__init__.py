"""Kernel machines with scikit-learn's interface."""
