"""Coverage-guided fuzzing of one reader, with atheris.

python tests/fuzz.py a.pat -max_total_time=60
"""

import logging
import os
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["pdpsim"], exclude=["pdpsim.engine"]):
    from readers import READERS, error_in_reading

    import pdpsim.data.formats.lens  # noqa: F401
    import pdpsim.data.formats.workbook  # noqa: F401
    import pdpsim.importers.project  # noqa: F401

name, *options = sys.argv[1:]
found = f"-artifact_prefix={Path.cwd()}/"
logging.disable(logging.WARNING)
warnings.simplefilter("error", RuntimeWarning)
os.environ["PDPSIM_ENGINE"] = "interpreted"
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    Path("corpus").mkdir()
    Path("corpus/sample").write_bytes(READERS[name][0])
    atheris.Setup(
        [sys.argv[0], "corpus", found, *options], lambda data: error_in_reading(name, data)
    )
    atheris.Fuzz()
