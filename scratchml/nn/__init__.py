"""Layers and losses. Start with `module.py` and `linear.py`, then follow a course:

classifiers   activations.py, cross_entropy.py, init.py, dropout.py
images        convolution.py, pooling.py, normalization.py
sequences     embedding.py, recurrent/
attention     attention.py, multihead.py, transformer.py
"""

from scratchml.manual import public_names
from scratchml.nn import functional, init, utils
from scratchml.nn.activations import (
    ELU,
    SELU,
    Flatten,
    Identity,
    LeakyReLU,
    LogSoftmax,
    ReLU,
    Sigmoid,
    SiLU,
    Softmax,
    Softplus,
    Tanh,
)
from scratchml.nn.containers import ModuleDict, ModuleList, Sequential
from scratchml.nn.convolution import Conv1d, Conv2d, ConvTranspose2d
from scratchml.nn.cross_entropy import CrossEntropyLoss, NLLLoss
from scratchml.nn.dropout import Dropout, Dropout2d
from scratchml.nn.embedding import Embedding
from scratchml.nn.gelu import GELU
from scratchml.nn.linear import LazyLinear, Linear
from scratchml.nn.losses import (
    BCELoss,
    BCEWithLogitsLoss,
    CosineEmbeddingLoss,
    L1Loss,
    MSELoss,
    SmoothL1Loss,
)
from scratchml.nn.module import Module
from scratchml.nn.multihead import MultiheadAttention
from scratchml.nn.normalization import BatchNorm1d, BatchNorm2d, LayerNorm
from scratchml.nn.parallel import DataParallel
from scratchml.nn.parameter import Parameter
from scratchml.nn.pooling import AdaptiveAvgPool2d, AvgPool2d, MaxPool1d, MaxPool2d
from scratchml.nn.recurrent.cells import GRUCell, LSTMCell, RNNCell, RNNCellBase
from scratchml.nn.recurrent.layers import GRU, LSTM, RNN, RNNBase
from scratchml.nn.transformer import (
    Transformer,
    TransformerDecoder,
    TransformerDecoderLayer,
    TransformerEncoder,
    TransformerEncoderLayer,
)
from scratchml.nn.upsampling import Upsample

__dir__ = public_names(globals(), "functional", "init", "utils")
