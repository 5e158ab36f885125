"""Data sets, and the loader that cuts them into shuffled batches."""

from scratchml.utils.data.collate import default_collate
from scratchml.utils.data.dataset import Dataset, Subset, TensorDataset, random_split
from scratchml.utils.data.loader import DataLoader
from scratchml.utils.data.sampler import SubsetRandomSampler

__all__ = [
    "DataLoader",
    "Dataset",
    "Subset",
    "SubsetRandomSampler",
    "TensorDataset",
    "default_collate",
    "random_split",
]
