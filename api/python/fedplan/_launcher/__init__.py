"""Runs a Flower app on a SuperLink of its own, and leaves no process behind.

This is the one place that knows how each release of Flower is started. The commands import it, and
the build copies it into the C program, which writes it into each script. So it imports nothing of
fedplan from outside this folder, and needs only the standard library, Flower and Ray.
"""
