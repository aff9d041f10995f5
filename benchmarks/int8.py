"""What `--int8` costs a trained model, with and without VNNI.

python benchmarks/int8.py MODEL DATA OUT

It needs x86-64 Linux with VNNI, and a C compiler for without_vnni.c, which hides it.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import nerloom

# 64 products of 255 and 127. Without VNNI, onnxruntime adds each pair in 16 bits.
SATURATES = """
import numpy, onnx.parser, onnxruntime
graph = onnx.parser.parse_model('''<ir_version: 9, opset_import: ["": 18]>
    sums (uint8[8, 64] x, int8[64, 32] w) => (int32[8, 32] y) { y = MatMulInteger(x, w) }''')
inputs = {"x": numpy.full((8, 64), 255, "u1"), "w": numpy.full((64, 32), 127, "i1")}
(sums,) = onnxruntime.InferenceSession(graph.SerializeToString()).run(None, inputs)
print(sums[0, 0] != 64 * 255 * 127)
"""


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


def main(model, data, out):
    export, hider = Path(out, "int8"), Path(out, "without_vnni.so").resolve()
    nerloom.export(model, export, int8=True, overwrite=True)
    source = Path(__file__).with_name("without_vnni.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-O2", source, "-o", hider], check=True)
    print(f"fp32: F1 {100 * nerloom.load(model, device='cpu').evaluate(data).f1:.2f}", flush=True)
    for name, environment in {"as is": {}, "VNNI hidden": {"LD_PRELOAD": str(hider)}}.items():
        scores = python("-m", "nerloom", "evaluate", export, data, "--json", **environment)
        saturates = python("-c", SATURATES, **environment)
        f1 = 100 * json.loads(scores)["f1"]
        print(f"int8, {name} (whole bytes saturate: {saturates}): F1 {f1:.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
