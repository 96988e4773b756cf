"""Holds fedplan's C program, beside this file, where the package `fedplan` looks for it."""
