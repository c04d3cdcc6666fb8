"""Worksheets: Markdown with pdpsim's commands in it, of which `pdpsim report` makes a page.

steps.py        the files to write and the commands to run, and what comes of them
reading.py      finding those among the prose
performing.py   carrying out one of those, in this process
supervising.py  carrying them all out in another process, within limits
page.py         the page
labs.py         the labs, as worksheets to fill in
"""
