"""Convolution and pooling, one output number at a time."""

import numpy as np


def windows(images, kernel, stride, padding, dilation, fill):
    padded = np.pad(images, [(0, 0), (0, 0), *zip(padding, padding)], constant_values=fill)
    height, width = (d * (k - 1) + 1 for k, d in zip(kernel, dilation))
    return [
        [
            padded[:, :, top : top + height : dilation[0], left : left + width : dilation[1]]
            for left in range(0, padded.shape[3] - width + 1, stride[1])
        ]
        for top in range(0, padded.shape[2] - height + 1, stride[0])
    ]


def conv2d(images, filters, bias, stride, padding, dilation):
    grid = windows(images, filters.shape[2:], stride, padding, dilation, fill=0)
    result = np.empty((len(images), len(filters), len(grid), len(grid[0])))
    for n, o, i, j in np.ndindex(result.shape):
        result[n, o, i, j] = (grid[i][j][n] * filters[o]).sum() + bias[o]
    return result


def max_pool2d(images, kernel, stride, padding):
    grid = windows(images, kernel, stride, padding, (1, 1), fill=-np.inf)
    result = np.empty((*images.shape[:2], len(grid), len(grid[0])))
    for n, c, i, j in np.ndindex(result.shape):
        result[n, c, i, j] = grid[i][j][n, c].max()
    return result
