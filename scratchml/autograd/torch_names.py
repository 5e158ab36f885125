"""What torch would call each node of the graph, so that a lesson prints the same `grad_fn`.

This is imitation, and only for show: nothing that we compute or check depends on these names.
"""

from typing import Any

# An operation that is not listed prints as its own name and "Backward0".
_TITLES = {
    "AdaptiveAvgPool": "AdaptiveAvgPool2DBackward0",
    "Assign": "CopySlices",
    "Assign.picks": "IndexPutBackward0",
    "Assign.whole": "CopyBackwards",
    "Attention": "ScaledDotProductFlashAttentionForCpuBackward0",
    "AvgPool": "AvgPool2DBackward0",
    "BatchNorm": "NativeBatchNormBackward0",
    "Clamp": "ClampBackward1",
    "ConvTranspose": "ConvolutionBackward0",
    "Convert": "ToCopyBackward0",
    "CrossEntropy": "NllLossBackward0",
    "CrossEntropy.soft": "DivBackward1",
    "Div.of_number": "MulBackward0",
    "Dropout": "MulBackward0",
    "L1Loss.mean": "MeanBackward0",
    "L1Loss.none": "AbsBackward0",
    "L1Loss.sum": "SumBackward0",
    "LayerNorm": "NativeLayerNormBackward0",
    "Linear": "AddmmBackward0",
    "Linear.no_bias": "MmBackward0",
    "Log1p": "Log1PBackward0",
    "MatMul": "UnsafeViewBackward0",
    "MatMul.1x1": "DotBackward0",
    "MatMul.1x2": "SqueezeBackward4",
    "MatMul.2x1": "MvBackward0",
    "MatMul.2x2": "MmBackward0",
    "Max.all": "MaxBackward1",
    "MaxPool": "MaxPool2DWithIndicesBackward0",
    "Mean.dim": "MeanBackward1",
    "Median.dim": "MedianBackward1",
    "Min.all": "MinBackward1",
    "NLL": "NllLossBackward0",
    "Norm": "LinalgVectorNormBackward0",
    "Pow.of_number": "PowBackward2",
    "Pow.tensors": "PowBackward1",
    "Prod.dim": "ProdBackward1",
    "Reshape": "ViewBackward0",
    "Reshape.GRU": "StackBackward0",
    "Reshape.LSTM": "MkldnnRnnLayerBackward0",
    "Reshape.RNN": "StackBackward0",
    "Reshape.copy": "UnsafeViewBackward0",
    "Reshape.squeeze": "SqueezeBackward0",
    "Reshape.squeeze_dim": "SqueezeBackward1",
    "Reshape.unsqueeze": "UnsqueezeBackward0",
    "Slice.edited": "AsStridedBackward0",
    "Slice.int": "SelectBackward0",
    "Slice.NoneType": "UnsqueezeBackward0",
    "Sub.of_number": "RsubBackward1",
    "Sum.dim": "SumBackward1",
    "Transpose.permute": "PermuteBackward0",
    "Transpose.t": "TBackward0",
}


def title(label: str) -> str:
    """torch's name for what `record` was given: an operation, and after a dot its variant.

    >>> title("Exp"), title("Sum.dim")
    ('ExpBackward0', 'SumBackward1')
    """
    operation, _, variant = label.partition(".")
    if variant == "custom":
        return f"{operation}Backward"
    return _TITLES.get(label) or _TITLES.get(operation) or f"{operation}Backward0"


class AccumulateGrad:
    """What `next_functions` shows for a leaf, which in torch has a node of its own."""

    next_functions = ()

    def __init__(self, variable: Any) -> None:
        self.variable = variable

    def name(self) -> str:
        return "torch::autograd::AccumulateGrad"

    def __repr__(self) -> str:
        return f"<AccumulateGrad object at {id(self.variable):#x}>"
