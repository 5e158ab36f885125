"""Data sets, and the loader that cuts them into shuffled batches."""

from scratchml.manual import public_names
from scratchml.utils.data.collate import default_collate
from scratchml.utils.data.dataset import ConcatDataset, Dataset, Subset, TensorDataset, random_split
from scratchml.utils.data.loader import DataLoader
from scratchml.utils.data.sampler import (
    RandomSampler,
    Sampler,
    SequentialSampler,
    SubsetRandomSampler,
    WeightedRandomSampler,
)

__all__ = [
    "ConcatDataset",
    "DataLoader",
    "Dataset",
    "RandomSampler",
    "Sampler",
    "SequentialSampler",
    "Subset",
    "SubsetRandomSampler",
    "TensorDataset",
    "WeightedRandomSampler",
    "default_collate",
    "random_split",
]
__dir__ = public_names(globals())
