"""Data sets and the loader give torch's batches, in torch's order."""

import itertools

import numpy as np
import pytest
import torch

import scratchml
from scratchml.utils.data import DataLoader, Subset, TensorDataset, random_split
from tests.torch_oracle import assert_same


def datasets(T):
    data = T.utils.data

    class Own(data.Dataset):
        def __len__(self):
            return 11

        def __getitem__(self, i):
            return np.full(2, i, np.float32), i, i / 2, T.tensor([i])

    class Doubled(data.TensorDataset):
        def __getitem__(self, i):
            return (self.tensors[0][i] * 2,)

    plain = data.TensorDataset(T.arange(22.0).view(11, 2), T.arange(11))
    return {
        "tensors": plain,
        "own": Own(),
        "subclass": Doubled(T.arange(11)),
        "split": data.random_split(plain, [0.7, 0.3])[0],
        "joined": data.Subset(plain, [4, 2]) + plain,
        "nested": data.Subset(data.random_split(Own(), [9, 2])[0], range(1, 9)),
    }


@pytest.mark.parametrize("name", ["tensors", "own", "subclass", "split", "nested", "joined"])
@pytest.mark.parametrize(
    "options",
    ["", "shuffle=True", "shuffle=True, drop_last=True", "sampler=[5, 0, 5, 2, 1]",
     "shuffle=True, generator=T.Generator().manual_seed(3)",
     "sampler=D.RandomSampler(data, True, 40)", "sampler=D.RandomSampler(data, num_samples=17)",
     "sampler=D.WeightedRandomSampler([1, 5, 0, 2, 1], 7)",
     "sampler=D.WeightedRandomSampler([1, 5, 0, 2, 1], 4, replacement=False)",
     "collate_fn=lambda b: T.tensor(len(b))"],
)  # fmt: skip
def test_two_seeded_epochs_match_torch(name, options):
    runs = []
    for T in (scratchml, torch):
        T.manual_seed(5)
        names = {"T": T, "D": T.utils.data, "data": datasets(T)[name]}
        loader = eval(f"D.DataLoader(data, 3, {options})", names)
        runs.append([*loader, *loader, T.tensor(len(loader)), T.rand(2)])
    assert_same(*runs)


def test_batches_that_the_user_keeps_or_edits_are_their_own():
    x = scratchml.arange(4.0)
    kept = [batch for (batch,) in DataLoader(TensorDataset(x), 2)]
    kept[0] += 10
    assert [batch.tolist() for batch in kept] == [[10, 11], [2, 3]] and x.tolist() == [0, 1, 2, 3]


def test_dicts_and_text_keep_their_structure():
    (batch,) = DataLoader([{"x": 1, "name": "a"}, {"x": 2, "name": "b"}], 2)
    assert batch["x"].tolist() == [1, 2] and batch["name"] == ["a", "b"]


def test_gradients_flow_through_a_batch():
    x = scratchml.ones(3, requires_grad=True)
    next(iter(DataLoader(TensorDataset(x), 2)))[0].sum().backward()
    assert x.grad.tolist() == [1, 1, 0]


def test_bad_data_is_refused():
    data = TensorDataset(scratchml.ones(3))
    with pytest.raises(ValueError, match=r"\[3, 2\] rows"):
        TensorDataset(scratchml.ones(3), scratchml.ones(2))
    with pytest.raises(ValueError, match="add up to 3"):
        random_split(data, [1, 1])
    with pytest.raises(IndexError, match="below 3"):
        list(DataLoader(Subset(data, [3])))
    with pytest.raises(RuntimeError, match="equal size"):
        list(DataLoader([np.ones(1), np.ones(2)], 2))


@pytest.mark.parametrize("keys", [[30, 10, -7], ["c", "a", "b"], [(0, 1), (2, 3), (4, 5)]])
def test_a_data_set_may_be_keyed_by_any_label(keys):
    data = dict(zip(keys, [1, 2, 3]))
    for loader in (DataLoader(Subset(data, keys), 2), DataLoader(data, 2, sampler=keys)):
        assert [batch.tolist() for batch in loader] == [[1, 2], [3]]


def test_a_users_own_batches_is_left_alone():
    class Rows(TensorDataset):
        batches = 7

    class Items(Rows):
        def __getitem__(self, i):
            return (i,)

        def batches(self, size):
            return len(self) // size

    for kind in (Rows, Items):
        assert [x.tolist() for (x,) in DataLoader(kind(scratchml.arange(3)), 2)] == [[0, 1], [2]]


def test_a_sampler_may_be_endless(monkeypatch):
    monkeypatch.setattr("scratchml.utils.data.loader._KEYS_AT_ONCE", 7)

    def drawn(T):
        T.manual_seed(0)
        data = T.utils.data
        rows = data.TensorDataset(T.arange(10))
        samplers = data.RandomSampler(rows, True, 10**10), itertools.cycle(range(10)), range(10)
        loaders = [data.DataLoader(rows, 3, sampler=each, drop_last=True) for each in samplers]
        return [[x.tolist() for (x,) in itertools.islice(loader, 30)] for loader in loaders]

    assert drawn(scratchml) == drawn(torch)
