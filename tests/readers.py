"""Every parser, with a sample that it reads. The property tests and the fuzzer share these."""

import gzip
import io
import shutil
from itertools import zip_longest
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import xlwt
from click.testing import CliRunner
from helpers import FORMAT_1, REFERENCE, auto, net

import pdpsim
from pdpsim.cli.main import main

SPEC = """\
description: all
layers:
  input: [a, b]
  context: {copy: hidden, decay: 0.5}
  hidden: {size: 2, activation: tanh, bias: [0, random], bias_tied: [x, x]}
  output: &o {size: 1, threshold: 1, frozen_bias: yes}
connections:
  - {from: input, to: hidden, links: one-to-one, limits: [0, none]}
  - {from: context, to: hidden, tied: [[a, .], [., a]]}
  - from: hidden
    to: output
    weights:
      - [1e-3, -.5]
patterns: |
  ---
  p 0 1 | 1
  q + . *
training: {order: shuffled, update: 2, noise: 0.1, tmax: 0.9}
sweep: {seeds: 2, vary: {lrate: [0.1, "1:2"]}}
"""


def patterns(path):
    pdpsim.load(net(2, 2), patterns=path).test()


def spec(path):
    run = pdpsim.load(path)
    if len(run.progress.weights) < 200:
        run.train(epochs=1).to_dict()
        pdpsim.sweep(run, seeds=1, epochs=1)


def project(source, main_file, **options):
    def read(path):
        for file in source.iterdir():
            if file.name != path.name:
                shutil.copyfile(file, file.name)
        pdpsim.load(pdpsim.import_project(main_file, "new", force=True, **options))

    return read


def command(*words):
    def read(path):
        result = CliRunner().invoke(main, [*words, str(path)], catch_exceptions=False)
        assert result.exit_code in (0, 2)
        if result.exit_code:
            raise pdpsim.PdpsimError(result.stderr)

    return read


def written(write):
    data = io.BytesIO()
    write(data)
    return data.getvalue()


def xlsx(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return written(book.save)


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for (row, column), value in cells_of(rows):
        sheet.write(row, column, value)
    return written(book.save)


def cells_of(rows):
    return (((i, j), v) for i, row in enumerate(rows) for j, v in enumerate(row) if v is not None)


def ods(rows):
    frame = pd.DataFrame(zip(*zip_longest(*rows), strict=True), dtype=object)
    return written(lambda file: frame.to_excel(file, engine="odf", header=False, index=False))


def own_table(path):
    """With sizes and columns left to the file, and then as a later file too."""
    run = pdpsim.load(auto(columns={"missing": "mean"}), patterns=path, scale="standard")
    if len(run.progress.weights) < 2000:
        run.test(path).to_dict()


def drawings(path):
    pdpsim.load(net({"shape": [2, 3]}, 2), patterns=path).test()


def sentences(path):
    layers = {"input": "auto", "context": {"copy": "hidden"}, "hidden": 2, "output": "auto"}
    run = pdpsim.load({"layers": layers, "patterns": {"sentences": str(path)}})
    run.test().to_dict()


def things(path):
    pdpsim.load(pdpsim.generate("memory", table=path)).settle(cycles=2)


HARMONY = REFERENCE / "settling/cs-harmony/pdp"
SHEET = [["x", "y", "class"], [0, 1.5, "a"], [1, 1, "b"]]
PDP, TLEARN = REFERENCE / "pdp/xor-skip/pdp", REFERENCE / "tlearn/srn-reset-timestamped"
# By file name: a sample, and what reads it.
READERS = {
    "a.yaml": (SPEC.encode(), spec),
    "a.pat": (b"Title\n# c\n---\np 0 1 | 1 *\nq\n + -\n . 0,5\n", patterns),
    "a.csv": (b'name;x;y;class;sequence;frequency\n"p";0,5;1;a;1;2\nq;1;50%;b;2;1\n', patterns),
    "a.tsv": (b"\t0\t1\t2\t3\n" + b"1\t0\t1\t1\t0\n" * 250, patterns),
    "a.ex": (
        b"defT:- proc:{x};\nname:{a} freq:2 2 [0-1 actI:.5] i:0 {output 1} * T:(1) 1;\nB:1 -;",
        patterns,
    ),
    "words.txt": ("# c\nThe café shuts.\n\nthe dog, too, waits <end>\n".encode(), sentences),
    "things.csv": (b"Title\nname,kind,legs\nwren,bird,2\ngrey seal,,0\nbat,Mammal,2\n", things),
    "harmony.str": ((HARMONY / "case.str").read_bytes(), project(HARMONY, "harmony.str")),
    "a.xlsx": (xlsx(SHEET), patterns),
    "a.xls": (xls(SHEET), patterns),
    "a.ods": (ods(SHEET), patterns),
    "own.csv": (
        b"Birds\nid,site,wing,kind\n,,cm,\n1,a,3,p\n2,b,NA,q\n3,a,5,q\nMean,,4,\n",
        own_table,
    ),
    "a.csv.gz": (gzip.compress(b"0,1,a\n1,1,b\n", mtime=0), patterns),
    "a.arff": (
        b"@relation r\n@attribute 'a b' real\n@attribute c {p,q}\n@data\n1,'p'\n{0 2, 1 q}\n?,q\n%",
        own_table,
    ),
    "fann.data": (b"2 2 1\n0 1\n1\n1 0\n0\n", own_table),
    "snns.pat": (
        b"SNNS pattern definition file V3.2\nNo. of patterns : 2\nNo. of input units : 1\n"
        b"No. of output units : 1\n# in\n0\n1\n1 0\n",
        own_table,
    ),
    "mesh.set": (
        b'BeginItem\nName "a"\nMeta "x"\nInput 0 1\nInput 1 1 Target 1\nEndItem\n'
        b'Item "b" 1 "y"\nInput 0 0 Target 0\n',
        own_table,
    ),
    "emergent.tsv": (
        b"_H:\t$Name\t%Input[2:0,0]<2:1,2>\t%Input[2:0,1]\t%Output[1:0]<1:1>\n"
        b'_D:\t"a"\t0\t1\t1\n_D:\tb\t1\t1\t0\n',
        own_table,
    ),
    "drawn.txt": (b"# c\nT | 1 0\n###\n.#.\n\n---\nL\n* . .\n* * *\n0 1\n", drawings),
    "auto.ex": (b"I: 0 1 T: 1; i: 2 t: 0;", own_table),
    "a.npz": (written(lambda file: np.savez(file, inputs=np.eye(2), targets=np.eye(2))), patterns),
    "run.npz": ((FORMAT_1 / "lab.npz").read_bytes(), spec),
    "runs.csv": (
        b"seed,lrate,status,epochs,final_tss,epoch_limit,experiment\n1,0.5,solved,9,0.1,10,x\n",
        command("plot", "sweep"),
    ),
    "script": (
        b"load or\nset lrate 1\nset i1->o1 2\nstep 2\ntest p01 --lesion o1\n"
        b"show seed\nreset\npat\n",
        command("shell", "--script"),
    ),
    **{file.name: (file.read_bytes(), project(PDP, "case.str")) for file in sorted(PDP.iterdir())},
    **{
        name: ((TLEARN / name).read_bytes(), project(TLEARN, "net.cf", weights="start.wts"))
        for name in ("net.cf", "net.data", "net.teach", "net.reset", "start.wts")
    },
}


def error_in_reading(name, data):
    """None if it was read. Any exception but a PdpsimError goes through."""
    Path(name).write_bytes(data)
    try:
        READERS[name][1](Path(name))
    except pdpsim.PdpsimError as error:
        return error
    return None
