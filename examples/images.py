"""The images for lessons 17 and 18: Fashion-MNIST if it is on this machine, or else the digits.

To fetch Fashion-MNIST, call `scratchml.datasets.load_fashion_mnist(download=True)` once.
"""

import scratchml as torch
from scratchml import datasets, transforms
from scratchml.utils.data import TensorDataset, random_split


def load_images():
    """A training set, a test set, and the classes' names. Pixels run from −1 to 1."""
    transform = transforms.Compose([transforms.ToTensor(), transforms.Normalize((0.5,), (0.5,))])
    try:
        train_set = datasets.FashionMNIST("data", train=True, transform=transform)
        test_set = datasets.FashionMNIST("data", train=False, transform=transform)
    except FileNotFoundError:
        print("Fashion-MNIST was not found, so this lesson uses the 8 x 8 digits.")
        digits = datasets.load_digits()
        images = torch.FloatTensor(digits.images[:, None] / 8 - 1)
        everything = TensorDataset(images, torch.tensor(digits.target))
        return *random_split(everything, [0.8, 0.2]), list("0123456789")
    return train_set, test_set, train_set.classes
