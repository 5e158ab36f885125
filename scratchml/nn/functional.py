"""The layers and losses as plain functions. Each is written beside its Module."""

from scratchml.autograd.ops.elementwise import sigmoid, tanh
from scratchml.manual import public_names
from scratchml.nn.activations import (
    elu,
    leaky_relu,
    log_softmax,
    relu,
    selu,
    silu,
    softmax,
    softplus,
)
from scratchml.nn.attention import scaled_dot_product_attention
from scratchml.nn.convolution import conv1d, conv2d, conv_transpose2d
from scratchml.nn.cross_entropy import cross_entropy, nll_loss
from scratchml.nn.dropout import dropout, dropout2d
from scratchml.nn.embedding import embedding
from scratchml.nn.gelu import gelu
from scratchml.nn.labels import one_hot
from scratchml.nn.linear import linear
from scratchml.nn.losses import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    cosine_embedding_loss,
    l1_loss,
    mse_loss,
    smooth_l1_loss,
)
from scratchml.nn.normalization import batch_norm, layer_norm
from scratchml.nn.pooling import adaptive_avg_pool2d, avg_pool1d, avg_pool2d, max_pool1d, max_pool2d
from scratchml.nn.upsampling import interpolate, upsample

__dir__ = public_names(globals())
