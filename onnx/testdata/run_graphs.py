"""Run each NAME.onnx in the current folder on NAME.in, and write its outputs to NAME.out."""

import json
from pathlib import Path

import numpy as np
import onnxruntime

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
for path in Path().glob("*.onnx"):
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    cells = json.loads(path.with_suffix(".in").read_text())
    feed = {
        i.name: np.array(cells[i.name], dtype=object if i.type == "tensor(string)" else float)
        for i in session.get_inputs()
    }
    outputs = []
    for declared, output in zip(session.get_outputs(), session.run(None, feed), strict=True):
        assert list(output.shape[1:]) == declared.shape[1:], (path, declared.name)
        outputs.append([[str(cell) for cell in row] for row in output.reshape(len(output), -1)])
    path.with_suffix(".out").write_text(json.dumps(outputs))
