"""LSTMs in int8 whose result for a sentence does not depend on the rest of its batch.

onnxruntime scales the inputs, and each step's states, by their range in the batch. So two more
inputs are held at plus and minus a limit, and two more units have their gates wide open, which
makes theirs the largest and the least state that any unit can have. No weight reads the four.
"""

import onnx
import onnx.inliner
import onnx.parser
from onnx.helper import make_node, make_opsetid

# onnxruntime works these out once, as it loads the graph. They take seven bits, as in an export.
BYTES = """
<domain: "nerloom", opset_import: ["": 18]>
Bytes (matrix) => (bytes, scales, zeros) {
    four = Constant <value_ints = [4]> ()
    rest = Constant <value_ints = [-1]> ()
    one = Constant <value_ints = [1]> ()
    width = Shape <start = 2> (matrix)
    gate_shape = Concat <axis = 0> (four, rest, width)
    gates = Reshape (matrix, gate_shape)
    two_more = Constant <value_ints = [0, 0, 0, 0, 2, 2]> ()
    padded = Pad (gates, two_more)
    rows = Flatten <axis = 2> (padded)
    first = Constant <value_ints = [0]> ()
    stacked = Unsqueeze (rows, first)
    columns = Transpose <perm = [0, 2, 1]> (stacked)
    sizes = Abs (columns)
    largest = ReduceMax <keepdims = 0> (sizes, one)
    tiny = Constant <value_float = 1e-9> ()
    positive = Max (largest, tiny)
    steps = Constant <value_float = 63.0> ()
    scales = Div (positive, steps)
    scaled = Div (columns, scales)
    rounded = Round (scaled)
    bytes = Cast <to = 3> (rounded)
    shape = Shape (scales)
    zeros = ConstantOfShape <value = int8[1] {0}> (shape)
}
"""
LSTM = """
<domain: "nerloom", opset_import: ["": 18, "com.microsoft": 1, "nerloom": 1]>
ByteLSTM <units, limits> (inputs, W, R, B) => (states) {
    w, w_scales, w_zeros = nerloom.Bytes (W)
    r, r_scales, r_zeros = nerloom.Bytes (R)
    gate_shape = Constant <value_ints = [8, -1]> ()
    biases = Reshape (B, gate_shape)
    open = Constant <value = float[8, 2] {20,20, 20,20, 20,20, 20,-20, 0,0, 0,0, 0,0, 0,0}> ()
    all_biases = Concat <axis = 1> (biases, open)
    b = Flatten <axis = 0> (all_biases)

    limits = Constant <value_floats: floats = @limits> ()
    low = ReduceMin <keepdims = 0> (limits)
    high = ReduceMax <keepdims = 0> (limits)
    clipped = Clip (inputs, low, high)
    places = Shape <end = 2> (inputs)
    two = Constant <value_ints = [2]> ()
    shape = Concat <axis = 0> (places, two)
    held = Expand (limits, shape)
    x = Concat <axis = 2> (clipped, held)

    y = com.microsoft.DynamicQuantizeLSTM <hidden_size: int = @units> (
        x, w, r, b, "", "", "", "", w_scales, w_zeros, r_scales, r_zeros
    )
    start = Constant <value_ints = [0]> ()
    end = Constant <value_ints = [-2]> ()
    last = Constant <value_ints = [-1]> ()
    states = Slice (y, start, end, last)
}
"""


def with_byte_lstms(model: onnx.ModelProto, limit: float) -> onnx.ModelProto:
    """For one-way LSTMs that start from zeros. Inputs beyond the limit are clipped to it."""
    for node in model.graph.node:
        if node.op_type == "LSTM":
            (units,) = (a.i + 2 for a in node.attribute if a.name == "hidden_size")
            inputs, outputs, limits = node.input[:4], node.output[:1], [-limit, limit]
            node.CopyFrom(
                make_node("ByteLSTM", inputs, outputs, domain="nerloom", units=units, limits=limits)
            )
    model.functions.extend(map(onnx.parser.parse_function, [BYTES, LSTM]))
    model.opset_import.extend(make_opsetid(d, 1) for d in ("nerloom", "com.microsoft"))
    return onnx.inliner.inline_local_functions(model)
