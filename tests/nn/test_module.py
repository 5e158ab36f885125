"""Module: finding, printing, saving and restoring what a model holds."""

import copy
import inspect
import pickle
import traceback
from collections import OrderedDict

import pytest
import torch

import scratchml
from scratchml import nn
from tests.torch_oracle import assert_same


def build(T):
    class Net(T.nn.Module):
        def __init__(self):
            super().__init__()
            shared = T.nn.Linear(2, 2)
            self.body = T.nn.Sequential(shared, T.nn.BatchNorm1d(2), shared)
            self.scale = T.nn.Parameter(T.ones(1))
            self.register_buffer("shift", T.zeros(2))
            self.register_buffer("scratch", T.zeros(1), persistent=False)
            self.heads = T.nn.ModuleList([T.nn.Linear(2, 2) for _ in range(2)]).append(T.nn.Tanh())
            self.end = T.nn.Sequential(OrderedDict(out=T.nn.Linear(2, 1)))

        def forward(self, x):
            x = self.body(x) * self.scale + self.shift
            for head in self.heads:
                x = head(x)
            return self.end(x)

    T.manual_seed(0)
    return Net()


def test_a_nested_model_with_a_shared_layer_looks_and_learns_as_in_torch():
    reports, grads = [], []
    for T in (scratchml, torch):
        model, visited = build(T), []
        model.apply(lambda module, visited=visited: visited.append(type(module).__name__))
        model(T.rand(5, 2)).sum().backward()
        named = (model.named_parameters(), model.named_modules(), model.named_buffers())
        names = [[name for name, _ in pairs] for pairs in named]
        loaded = model.load_state_dict(model.state_dict())
        reports.append(
            (
                repr(model),
                repr(model.body[1:]),
                list(model.state_dict()),
                repr(loaded),
                names,
                visited,
            )
        )
        grads.append([p.grad for p in model.parameters()])
    assert reports[0] == reports[1]
    assert_same(*grads)


@pytest.mark.parametrize(
    "spoil",
    [lambda s: s.pop("end.out.bias"), lambda s: s.update(extra=scratchml.ones(1)),
     lambda s: s.update({"end.out.bias": scratchml.ones(2)}),
     lambda s: s.update({"end.out.bias": 0})],
)  # fmt: skip
def test_a_refused_state_changes_nothing(spoil):
    model = build(scratchml)
    before = copy.deepcopy(model.state_dict())
    state = {name: value + 1 for name, value in before.items()}
    spoil(state)
    with pytest.raises(RuntimeError, match="nothing was loaded"):
        model.load_state_dict(state)
    assert all(value.equal(before[name]) for name, value in model.state_dict().items())


def test_a_state_that_swaps_the_models_own_layers_loads_whole():
    model = nn.Sequential(nn.Linear(1, 1, False), nn.Linear(1, 1, False))
    a, b = (layer.weight.item() for layer in model)
    model.load_state_dict({"0.weight": model[1].weight, "1.weight": model[0].weight})
    assert [layer.weight.item() for layer in model] == [b, a]


def test_copies_keep_shared_layers_shared_and_are_independent():
    layer = nn.Linear(1, 1)
    model = nn.Sequential(layer, layer)
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert twin[0].weight is twin[1].weight and twin[0].weight.equal(layer.weight)
        twin[0].weight.data += 1
        assert not twin[0].weight.equal(layer.weight)


def test_a_lazy_layer_takes_its_shape_from_a_state():
    layer, lazy = nn.Linear(3, 2), nn.LazyLinear(2)
    lazy.load_state_dict(layer.state_dict())
    assert lazy(scratchml.ones(3)).equal(layer(scratchml.ones(3)))


def test_data_parallel_only_calls_its_module():
    model, x = nn.DataParallel(nn.Linear(1, 1, bias=False)), scratchml.ones(1)
    assert model(x).equal(model.module(x)) and list(model.state_dict()) == ["module.weight"]


def test_hooks_see_each_call_until_removed():
    layer, seen = nn.ReLU(), []
    hook = layer.register_forward_hook(lambda module, inputs, output: seen.append(output.item()))
    layer(scratchml.tensor(-1.0))
    hook.remove()
    layer(scratchml.tensor(1.0))
    assert seen == [0]


def test_a_backward_hook_sees_only_its_own_layers_share_of_the_gradient():
    def seen_on(T):
        def note(module, *grads):
            seen.append([[g.tolist() for g in each] for each in grads])

        layer, seen = T.nn.MSELoss(reduction="none"), []
        hook = layer.register_full_backward_hook(note)
        x, y = (T.tensor(each, requires_grad=True) for each in ([1.0, 2.0], [4.0, 0.0]))
        (3 * layer(x, y) + layer(x * x, x) + x).sum().backward()
        with T.no_grad():
            layer(x, y)
        hook.remove()
        layer(x, y).sum().backward()
        return seen, x.grad.tolist()

    assert seen_on(scratchml) == seen_on(torch)
    layer = nn.Linear(1, 1)
    layer.register_backward_hook(lambda module, grad_inputs, grad_outputs: grad_outputs)
    with pytest.raises(TypeError, match="register_hook"):
        layer(scratchml.ones(1)).backward()


def test_modes_and_conversions_reach_every_layer():
    model = build(scratchml).eval().double().requires_grad_(False)
    assert not any(module.training for module in model.modules())
    assert {(p.dtype, p.requires_grad) for p in model.parameters()} == {(scratchml.float64, False)}
    assert model.body[1].num_batches_tracked.dtype == scratchml.int64


def test_things_that_would_silently_not_train_are_refused():
    with pytest.raises(TypeError, match="nn.Parameter"):
        nn.Linear(1, 1).weight = scratchml.ones(1, 1)
    with pytest.raises(TypeError, match="parentheses"):
        nn.Sequential(nn.ReLU)


def test_placeholders_keep_a_place_in_the_order_only_where_they_do_in_torch():
    def names(T):
        net = T.nn.Module()
        net.late, net.late_weight, net.replaced = None, 0, T.nn.Tanh()
        net.register_parameter("reserved", None)
        net.replaced, net.body, net.scale = None, T.nn.Linear(1, 1), T.nn.Parameter(T.ones(1))
        net._modules["added"] = T.nn.ModuleDict({"b": T.nn.Linear(1, 1), "a": T.nn.ReLU()})
        net.late, net.replaced = T.nn.Linear(1, 1), T.nn.Linear(1, 1)
        net.late_weight, net.reserved = T.nn.Parameter(T.ones(1)), T.nn.Parameter(T.ones(1))
        return list(net.state_dict()), repr(net), list(net.added), "a" in net.added

    assert names(scratchml) == names(torch)


@pytest.mark.parametrize(
    "call",
    ["nn.Module()", "nn.ModuleList()", "nn.Sequential()", "nn.CrossEntropyLoss()", "nn.Dropout()",
     "optim.SGD(p)", "optim.AdamW(p)", "optim.RMSprop(p)", "utils.data.DataLoader(p)",
     "optim.lr_scheduler.MultiStepLR(T.optim.SGD(p), [1])", "utils.data.Subset(p, [0])"],
)  # fmt: skip
def test_a_subclass_may_use_any_name_that_torch_leaves_free(call):
    ours, theirs = (
        set(dir(eval(f"T.{call}", {"T": T, "p": [T.ones(1, requires_grad=True)]})))
        for T in (scratchml, torch)
    )
    assert {name for name in ours - theirs if "__" not in name} <= {"_explained"}


@pytest.mark.parametrize(
    ("call", "message"),
    [("nn.BatchNorm1d(2, momentun=0)", "BatchNorm1d.. has no option 'momentun'.*momentum"),
     ("nn.Linear(1, 1, bais=0)", "Linear.. has no option 'bais'.*bias, device, dtype"),
     ("nn.Embedding(1, 1, _weight=T.ones(1, 1), max_norm=1)", "Embedding.. has no option"),
     ("nn.BCELoss(reducton=0)", "BCELoss.. has no"), ("optim.AdamW(p, maximize=1)", "AdamW.*betas"),
     ("nn.ReLU().load_state_dict({}, assign=True)", "load_state_dict.. has no.*strict"),
     ("utils.data.DataLoader(p, timeout=1)", "DataLoader.*shuffle"),
     ("nn.functional.cross_entropy(*p, weights=1)", "cross_entropy.*label_smoothing")],
)  # fmt: skip
def test_an_unknown_option_names_the_public_class_and_its_options(call, message):
    with pytest.raises(TypeError, match=message):
        eval(f"T.{call}", {"T": scratchml, "p": [scratchml.ones(1)]})


def test_an_error_names_its_layer_after_one_frame_of_ours():
    model = build(scratchml)
    model.end.out = nn.Linear(7, 1)
    with pytest.raises(RuntimeError, match=r"^In layer end.out \(Linear\) of Net: ") as caught:
        model(scratchml.ones(5, 2))
    names = [entry.name for entry in traceback.extract_tb(caught.tb)]
    assert names[1] == "forward" and len(names) == 3 and str(caught.value).count("In ") == 1

    model.forward = lambda x: int("a user's own error")
    with pytest.raises(ValueError, match="^invalid literal"):
        nn.Sequential(model)(0)


def test_each_of_torchs_functions_that_a_layer_file_has_is_in_functional():
    for _, file in inspect.getmembers(nn, inspect.ismodule):
        for name, function in inspect.getmembers(file, inspect.isfunction):
            if function.__module__ == file.__name__ and hasattr(torch.nn.functional, name):
                assert name.startswith("_") or hasattr(nn.functional, name), name
