"""Why a net fails, and what to try. findings.py puts the checks of a run in order."""
