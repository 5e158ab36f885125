"""The layers and losses as plain functions. Each is written beside its Module."""

from scratchml.autograd.ops.elementwise import sigmoid, tanh
from scratchml.nn.activations import leaky_relu, log_softmax, relu, softmax
from scratchml.nn.convolution import conv2d
from scratchml.nn.cross_entropy import cross_entropy, nll_loss, one_hot
from scratchml.nn.dropout import dropout
from scratchml.nn.linear import linear
from scratchml.nn.losses import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    l1_loss,
    mse_loss,
)
from scratchml.nn.normalization import batch_norm
from scratchml.nn.pooling import avg_pool2d, max_pool2d
