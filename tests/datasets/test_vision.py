import numpy as np
import pytest
from numpy.testing import assert_array_equal

import scratchml as torch
from scratchml.datasets import MNIST, FashionMNIST
from scratchml.transforms import Compose, Lambda, Normalize, ToTensor
from scratchml.utils.data import DataLoader, Subset
from tests.datasets.files import write_pair

USUAL = Compose([ToTensor(), Normalize((0.5,), (0.5,))])


@pytest.fixture
def root(published, tmp_path):
    write_pair(tmp_path / "MNIST/raw", published["digits"])
    write_pair(tmp_path / "FashionMNIST/raw", published["fashion"])
    write_pair(tmp_path / "FashionMNIST/raw", published["fashion_test"], "t10k")
    return tmp_path


def test_each_class_holds_its_own_files(root, published):
    sets = {
        "digits": MNIST(root),
        "fashion": FashionMNIST(root),
        "fashion_test": FashionMNIST(root, False),
    }
    for name, dataset in sets.items():
        assert_array_equal(dataset.data.numpy(), published[name][0], strict=True)
        assert_array_equal(dataset.targets.numpy(), published[name][1].astype("i8"), strict=True)
    assert sets["digits"].classes[5] == "5 - five"
    assert sets["fashion"].class_to_idx["Ankle boot"] == 9


def test_without_a_transform_items_are_pil_pictures_and_ints(root, published):
    items = list(FashionMNIST(root))
    assert len(items) == 12
    picture, label = items[-1]
    assert (picture.mode, picture.size, type(label)) == ("L", (28, 28), int)
    assert_array_equal(picture, published["fashion"][0][-1])


def test_batches_follow_the_closed_form_without_fetching_items(root, published, monkeypatch):
    monkeypatch.setattr(MNIST.__base__, "__getitem__", None)
    batches = list(DataLoader(Subset(FashionMNIST(root, transform=USUAL), [7, -1, 0]), 2))
    images, labels = (torch.cat(parts).numpy() for parts in zip(*batches))
    pixels, truth = (array[[7, -1, 0]] for array in published["fashion"])
    assert_array_equal(images, (pixels[:, None].astype("f4") / 255 - 0.5) / 0.5, strict=True)
    assert_array_equal(labels, truth.astype("i8"), strict=True)


class Inverted(ToTensor):
    def __call__(self, image):
        return 1 - super().__call__(image)


@pytest.mark.parametrize("target_transform", [None, lambda label: torch.eye(10)[label]])
@pytest.mark.parametrize(
    "transform",
    [
        ToTensor(),
        Compose([USUAL, Normalize(1, 2, inplace=True)]),
        Compose([ToTensor(), Lambda(lambda x: x - x.mean()), Normalize(0, 2), torch.flatten]),
        Compose([ToTensor(), lambda x: x.add_(torch.rand(1))]),
        Compose([lambda picture: picture.rotate(90), ToTensor()]),
        Inverted(),
    ],
)
def test_batches_equal_the_items_stacked(root, transform, target_transform):
    dataset = FashionMNIST(root, transform=transform, target_transform=target_transform)

    def one_pass(**options):
        torch.manual_seed(0)
        return [part for batch in DataLoader(dataset, 5, shuffle=True, **options) for part in batch]

    item_by_item = one_pass(collate_fn=lambda items: torch.utils.data.default_collate(items))
    for ours, expected in zip(one_pass(), item_by_item, strict=True):
        assert_array_equal(ours.numpy(), expected.numpy(), strict=True)


def test_a_subclass_with_its_own_items_is_asked_for_each(root):
    class Numbered(FashionMNIST):
        def __getitem__(self, index):
            return *super().__getitem__(index), index

    assert next(iter(DataLoader(Numbered(root, transform=USUAL), 3)))[2].tolist() == [0, 1, 2]


@pytest.mark.parametrize("form", [torch.tensor, np.array, list])
def test_data_and_targets_may_be_replaced(root, form):
    dataset = FashionMNIST(root, transform=ToTensor())
    dataset.data, dataset.targets = dataset.data[:3], form([2, 1, 0])
    assert [labels.tolist() for _, labels in DataLoader(dataset, 2)] == [[2, 1], [0]]
    assert dataset[0][1] == 2
    dataset.targets = form([2, 1])
    with pytest.raises(IndexError, match="3 pictures, but only 2 targets"):
        list(DataLoader(dataset, 2))


def test_a_pass_uploads_only_its_order_and_never_waits(root, counting):
    loader = DataLoader(FashionMNIST(root, transform=USUAL), 2, shuffle=True)
    with counting() as counts:
        assert len(list(loader)) == 6
    assert (len(counts.uploads), len(counts.syncs)) == (1, 0)


def test_it_prints_its_size_split_and_transform(root):
    assert repr(FashionMNIST(root, train=False, transform=ToTensor())).splitlines() == [
        "Dataset FashionMNIST",
        "    Number of datapoints: 5",
        f"    Root location: {root}",
        "    Split: Test",
        "    StandardTransform",
        "Transform: ToTensor()",
    ]


def test_a_subclass_may_use_any_ordinary_name_for_its_own_helpers(root):
    own = type("Own", (MNIST,), dict.fromkeys(["_item", "_batches", "_load", "batches"]))
    dataset = own(root, transform=USUAL)
    assert next(iter(DataLoader(dataset, 2)))[0][1].tolist() == dataset[1][0].tolist()
