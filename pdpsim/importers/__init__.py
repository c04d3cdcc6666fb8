"""Converting the projects of other simulators into specs and pattern files.

project.py     the way in: it chooses a reader, and writes the new files
pdp*.py        the programs of the 1988 PDP handbook: bp, pa, iac, cs, aa and cl
tlearn*.py     tlearn
graph.py       grouping numbered units into layers and connections
tokens.py      reading a file word by word
"""
