"""Pictures in files: read_image, save_image, ImageFolder and CIFAR-10."""

import functools
import hashlib
import http.server
import shutil
import tarfile
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import scratchml as torch
from scratchml import transforms as T
from scratchml.datasets import CIFAR10, ImageFolder, cifar
from scratchml.io import ImageReadMode, decode_image, read_image
from scratchml.utils import make_grid, model_zoo, save_image
from scratchml.utils.data import DataLoader

PIXELS = np.random.default_rng(0).integers(0, 256, (4, 5, 3), np.uint8)
PICTURE = Image.fromarray(PIXELS)


def channels_last(tensor):
    return tensor.cpu().numpy().transpose(1, 2, 0)


@pytest.mark.parametrize(
    ("mode", "ending", "unchanged"),
    [
        *[(mode, "png", mode) for mode in ("RGB", "RGBA", "L", "P")],
        ("1", "png", "L"),
        ("P", "gif", "RGB"),
        ("CMYK", "jpg", "CMYK"),
    ],
)
def test_read_image_gives_bytes_with_channels_first(tmp_path, mode, ending, unchanged):
    PICTURE.convert(mode).save(path := tmp_path / f"사진 1.{ending}")
    with Image.open(path) as saved:
        for asked, name in [("unchanged", unchanged), ("RGB", "RGB"), (ImageReadMode.GRAY, "L")]:
            expected = np.atleast_3d(saved.convert(name))
            assert_array_equal(channels_last(read_image(path, asked)), expected, strict=True)


def test_a_photo_is_turned_upright_on_request(tmp_path):
    exif = Image.Exif()
    exif[274] = 8  # Orientation: a quarter turn
    PICTURE.save(path := tmp_path / "a.png", exif=exif)
    assert_array_equal(channels_last(decode_image(str(path))), PIXELS)
    assert_array_equal(channels_last(read_image(path, "RGB", True)), np.rot90(PIXELS))


def test_sixteen_bits_are_scaled_and_unreadable_files_are_named(tmp_path):
    Image.fromarray(PIXELS[:, :, 0].astype(np.uint16) * 257).save(path := tmp_path / "deep.png")
    assert_array_equal(channels_last(read_image(path, "RGB")), PIXELS[:, :, [0, 0, 0]])
    for content in (path.read_bytes()[:60], b"", b"<html>"):
        path.write_bytes(content)
        with pytest.raises(OSError, match="deep.png is damaged"):
            read_image(path)
    PICTURE.convert("F").save(tmp_path / "floats.tif")
    with pytest.raises(ValueError, match="floats.tif .* white"):
        read_image(tmp_path / "floats.tif")


def test_make_grid_lays_pictures_out_in_rows():
    x = torch.arange(6.0, requires_grad=True).reshape(3, 1, 1, 2)
    line = [9] * 7
    expected = [line, [9, 0, 1, 9, 2, 3, 9], line, [9, 4, 5, 9, 9, 9, 9], line]
    for form in (x, list(x)):
        grid = make_grid(form, nrow=2, padding=1, pad_value=9)
        assert grid.tolist() == [expected] * 3 and not grid.requires_grad
    assert make_grid(x[1, 0]).tolist() == [[[2, 3]]] * 3
    for options, row in [
        ({}, np.arange(6) / 5),
        ({"scale_each": True}, [0, 1] * 3),
        ({"value_range": (1, 3)}, [0, 0, 0.5, 1, 1, 1]),
    ]:
        assert_allclose(make_grid(x, padding=0, normalize=True, **options)[0, 0].tolist(), row)
    with pytest.raises(TypeError, match="ndarray"):
        make_grid(PIXELS)


def test_save_image_rounds_clips_and_refuses_what_would_be_all_white(tmp_path):
    save_image(T.ToTensor()(PICTURE) * 2 - 0.3 / 255, path := tmp_path / "a.png")
    assert_array_equal(channels_last(read_image(path)), (PIXELS * 2.0).clip(max=255))
    with pytest.raises(TypeError, match="by 255"):
        save_image(read_image(path), path)


def test_image_folder_numbers_its_classes_and_passes_over_hidden_files(tmp_path):
    wanted = ["cat/10.PNG", "cat/2.bmp", "cat/more/1.png", "dog/1.png"]
    hidden = [".ipynb_checkpoints/1.png", "dog/._1.png", "dog/.old/1.png", "__MACOSX/1.png"]
    for name in [*wanted, *hidden, "dog/notes.txt", "loose.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        PICTURE.convert("L" if "dog" in name else "RGBA").save(tmp_path / name, "png")
    pets = ImageFolder(tmp_path, T.ToTensor(), lambda label: -label)
    assert pets.class_to_idx == {"cat": 0, "dog": 1} and pets.targets == [0, 0, 0, 1]
    assert [path for path, _ in pets.imgs] == [str(tmp_path / name) for name in wanted]
    images, labels = next(iter(DataLoader(pets, batch_size=4)))
    assert images.shape == (4, 3, 4, 5) and labels.tolist() == [0, 0, 0, -1]
    assert_allclose(channels_last(images[0]) * 255, PIXELS, rtol=1e-6)
    assert "datapoints: 4" in repr(pets) and "Split" not in repr(pets)

    options = {"loader": len, "is_valid_file": lambda path: path.endswith(".txt")}
    with pytest.raises(FileNotFoundError, match=r"\['cat'\].*allow_empty"):
        ImageFolder(tmp_path, **options)
    notes = ImageFolder(tmp_path, allow_empty=True, **options)
    assert list(notes) == [(len(str(tmp_path / "dog/notes.txt")), 1)]
    with pytest.raises(FileNotFoundError, match="a folder of its own"):
        ImageFolder(tmp_path / "dog")


@pytest.fixture
def records(tmp_path, monkeypatch):
    """A tiny CIFAR-10 in tmp_path/served, both loose and as an archive, with nowhere to fetch."""
    records = np.random.default_rng(0).integers(0, 256, (6, 2, 3073), np.uint8)
    records[:, :, 0] %= 10
    (folder := tmp_path / "served" / cifar.FOLDER).mkdir(parents=True)
    for name, file in zip(cifar.TRAIN_FILES + cifar.TEST_FILES, records):
        file.tofile(folder / name)
    with tarfile.open(archive := folder.parent / cifar.ARCHIVE, "w:gz") as tar:
        tar.add(folder, cifar.FOLDER)
    monkeypatch.setenv("SCRATCHML_DATA", str(tmp_path / "cache"))
    monkeypatch.setattr(cifar, "SHA256", hashlib.sha256(archive.read_bytes()).hexdigest())
    monkeypatch.setattr(cifar, "PICTURES_IN_A_FILE", 2)
    monkeypatch.setattr(cifar, "URL", "nowhere")
    return records.reshape(12, 3073)


def test_cifar_items_and_whole_batches_hold_the_records(records, tmp_path):
    prepare = T.Compose([T.ToTensor(), T.Normalize((0, 0.5, 1), (1, 2, 4))])
    train, test = CIFAR10(tmp_path / "served", transform=prepare), CIFAR10(tmp_path / "served", 0)
    planes = records[:, 1:].reshape(12, 3, 32, 32)
    assert train.targets + test.targets == records[:, 0].tolist()
    assert_array_equal(test[1][0], planes[11].transpose(1, 2, 0), strict=True)
    expected = (planes[:10] / 255 - [[[0]], [[0.5]], [[1]]]) / [[[1]], [[2]], [[4]]]
    for dataset in (train, list(train)):
        images, labels = next(iter(DataLoader(dataset, batch_size=10)))
        assert_allclose(images.cpu().numpy(), expected, atol=1e-6)
        assert labels.tolist() == train.targets and train.class_to_idx["truck"] == 9


def test_cifar_files_are_checked(records, tmp_path):
    with pytest.raises(FileNotFoundError, match="download=True"):
        CIFAR10(tmp_path)
    shutil.copy(tmp_path / "served" / cifar.ARCHIVE, tmp_path)
    assert len(CIFAR10(tmp_path)) == 10
    records[:1].tofile(file := tmp_path / cifar.FOLDER / "test_batch.bin")
    with pytest.warns(UserWarning, match="not the published"):
        assert len(CIFAR10(tmp_path, train=False)) == 1
    for content in (records[:2].tobytes()[:-1], b"", b"x" * 3073):
        file.write_bytes(content)
        with pytest.raises(ValueError, match="test_batch.bin is cut short"):
            CIFAR10(tmp_path, train=False)


def test_cifar_is_downloaded_once_and_a_bad_download_leaves_nothing(records, tmp_path, monkeypatch):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        for name, cause in [("absent", "404"), (f"{cifar.FOLDER}/test_batch.bin", "checksum")]:
            monkeypatch.setattr(cifar, "URL", address + name)
            with pytest.raises(OSError, match=f"(?s)Could not download CIFAR-10.*{cause}"):
                CIFAR10(tmp_path / "root", download=True)
            assert not list((tmp_path / "root").iterdir())
        monkeypatch.setattr(cifar, "URL", address + cifar.ARCHIVE)
        assert CIFAR10(tmp_path / "root", download=True).targets == records[:10, 0].tolist()
        server.shutdown()
    assert len(CIFAR10(tmp_path / "root", train=False, download=True)) == 2


def test_asking_for_a_pretrained_model_says_that_there_are_none():
    with pytest.raises(ImportError, match="no pretrained .* resnet18"):
        from scratchml.models import resnet18  # noqa: F401
    with pytest.raises(ImportError, match="no pretrained .* VGG16_Weights"):
        _ = torch.models.VGG16_Weights
    with pytest.raises(NotImplementedError, match="no pretrained"):
        model_zoo.load_url("nowhere")
