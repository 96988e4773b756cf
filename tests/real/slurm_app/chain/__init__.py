"""The app that tests/real/slurm_resume.py runs."""
