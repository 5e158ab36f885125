import functools
import http.server
import os
import socket
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from scratchml.__main__ import main
from scratchml.datasets import downloads, load_fashion_mnist, load_mnist, mnist_files
from tests.datasets.files import mutations, pictures, write_pair


def assert_loaded(loaded, pair):
    assert_array_equal(loaded[0], pair[0], strict=True)
    assert_array_equal(loaded[1], pair[1].astype(np.int64), strict=True)


def files_under(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


# ---- Finding and recognising


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize(
    "place", ["root", "root/FashionMNIST/raw", "environment", "environment/FashionMNIST", "system"]
)
def test_files_are_found_in_each_place(published, tmp_path, place, zipped):
    write_pair(tmp_path / place, published["fashion"], "train", zipped)
    write_pair(tmp_path / place, published["fashion_test"], "t10k", zipped)
    assert_loaded(load_fashion_mnist(tmp_path / "root"), published["fashion"])
    assert_loaded(load_fashion_mnist(tmp_path / "root", train=False), published["fashion_test"])


@pytest.mark.parametrize("spelling", ["{}-idx{}.gz", "{}.idx{}"])
def test_files_unzipped_by_other_programs_are_found(published, tmp_path, monkeypatch, spelling):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_pair(tmp_path / "데이터 폴더", published["digits"], zipped=False)
    for path in list((tmp_path / "데이터 폴더").iterdir()):
        path.rename(path.with_name(spelling.format(*path.name.split("-idx"))))
    assert_loaded(load_mnist("~/데이터 폴더"), published["digits"])


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("place", ["root", "root/MNIST/raw", "environment"])
def test_one_set_is_never_handed_back_for_the_other(published, tmp_path, place, zipped):
    write_pair(tmp_path / place, published["fashion"], zipped=zipped)
    with pytest.raises(FileNotFoundError, match="holds Fashion-MNIST"):
        load_mnist(tmp_path / "root")


def test_the_search_goes_on_past_the_other_set(published, tmp_path):
    write_pair(tmp_path / "root", published["digits"])
    write_pair(tmp_path / "system", published["fashion"])
    assert_loaded(load_fashion_mnist(tmp_path / "root"), published["fashion"])


def test_images_of_one_set_with_labels_of_the_other_are_refused(published, tmp_path):
    write_pair(tmp_path, (published["digits"][0], published["fashion"][1]))
    with pytest.raises(ValueError, match="another set"):
        load_mnist(tmp_path)


def test_a_third_set_of_the_published_size_is_refused(published, tmp_path):
    write_pair(tmp_path, pictures(9, 12))
    with pytest.raises(ValueError, match="neither MNIST nor Fashion-MNIST"):
        load_mnist(tmp_path)


def test_an_extract_is_read_with_a_warning(published, tmp_path):
    write_pair(tmp_path, pictures(9, 7))
    with pytest.warns(UserWarning, match="7 images, so these are not the published MNIST"):
        assert_loaded(load_mnist(tmp_path), pictures(9, 7))


@pytest.mark.parametrize(
    ("pair", "problem"),
    [
        ((pictures(9, 7)[0], pictures(9, 6)[1]), "7 images and 6 labels"),
        (pictures(9, 7)[::-1], "not a stack"),
        ((pictures(9, 7)[0], np.full(7, 10, np.uint8)), "0 to 9"),
        (pictures(9, 0), "0 to 9"),
    ],
)
def test_files_that_are_not_labelled_images_are_refused(published, tmp_path, pair, problem):
    write_pair(tmp_path, pair)
    with pytest.raises(ValueError, match=problem):
        load_mnist(tmp_path)


@pytest.mark.parametrize("filename", mnist_files.TRAIN_FILES)
def test_every_mutation_of_an_unzipped_file_is_refused(published, tmp_path, filename):
    write_pair(tmp_path / "root", published["fashion"], zipped=False)
    write_pair(tmp_path / "system", published["fashion"])  # damage is reported, not stepped round
    path = tmp_path / "root" / filename
    for content in mutations(path.read_bytes(), 60):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=filename):
            load_fashion_mnist(tmp_path / "root")


def test_absent_files_raise_with_the_remedy_and_create_nothing(published, tmp_path):
    with pytest.raises(FileNotFoundError, match="download=True.*SCRATCHML_DATA.*apt install"):
        load_fashion_mnist(tmp_path / "root")
    assert list(tmp_path.iterdir()) == []


def test_the_real_test_set_has_its_published_checksum_and_classes():
    try:
        images, labels = load_fashion_mnist(train=False)
    except FileNotFoundError:
        pytest.skip("needs Fashion-MNIST: apt install dataset-fashion-mnist")
    assert images.shape == (10_000, 28, 28)
    assert np.bincount(labels).tolist() == [1000] * 10


# ---- Downloading, from a server of our own on loopback


class Mirror(http.server.SimpleHTTPRequestHandler):
    """Serves a folder, but hangs up halfway through each file under /flaky/."""

    def copyfile(self, source, destination):
        content = source.read()
        destination.write(content[: len(content) // 2] if "/flaky/" in self.path else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def use_mirrors(published, tmp_path, monkeypatch):
    pytest.importorskip("pooch")
    served = tmp_path / "served"
    write_pair(served / "good", published["fashion"])
    write_pair(served / "flaky", published["fashion"])
    write_pair(served / "other", published["digits"])
    write_pair(served / "extract", pictures(9, 7))
    write_pair(served / "half", published["fashion"])
    (served / "half" / "train-labels-idx1-ubyte.gz").unlink()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Mirror, directory=served))
    threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()

    def use(*names):
        urls = tuple(f"http://127.0.0.1:{server.server_port}/{name}/" for name in names)
        monkeypatch.setattr(mnist_files, "FASHION", mnist_files.FASHION._replace(mirrors=urls))

    yield use
    server.shutdown()
    server.server_close()


def test_a_download_shows_progress_and_is_not_repeated(use_mirrors, published, tmp_path, capsys):
    use_mirrors("good")
    assert_loaded(load_fashion_mnist(tmp_path / "root", download=True), published["fashion"])
    assert "100%" in capsys.readouterr().err
    assert len(list((tmp_path / "root/FashionMNIST/raw").iterdir())) == 2
    use_mirrors()
    assert_loaded(load_fashion_mnist(tmp_path / "root", download=True), published["fashion"])


def test_without_a_root_the_download_goes_where_it_will_be_found(use_mirrors, published):
    use_mirrors("good")
    load_fashion_mnist(download=True)
    assert_loaded(load_fashion_mnist(), published["fashion"])


@pytest.mark.parametrize("mirror", ["flaky", "other", "extract", "half", "absent"])
def test_a_bad_mirror_leaves_nothing_and_the_next_is_tried(
    use_mirrors, published, tmp_path, mirror
):
    use_mirrors(mirror)
    with pytest.raises(OSError, match="Could not download Fashion-MNIST"):
        load_fashion_mnist(tmp_path / "root", download=True)
    assert files_under(tmp_path / "root") == []
    use_mirrors(mirror, "good")
    assert_loaded(load_fashion_mnist(tmp_path / "root", download=True), published["fashion"])


def test_ctrl_c_during_a_download_leaves_nothing(use_mirrors, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    use_mirrors("good")
    monkeypatch.setattr("tqdm.tqdm.update", interrupt)
    with pytest.raises(KeyboardInterrupt):
        load_fashion_mnist(tmp_path / "root", download=True)
    assert files_under(tmp_path / "root") == []


@pytest.fixture
def silent_mirror(published, monkeypatch):
    """It takes the call, and never answers."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "PATIENCE", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as server:
        mirrors = (f"http://127.0.0.1:{server.getsockname()[1]}/",)
        monkeypatch.setattr(mnist_files, "FASHION", mnist_files.FASHION._replace(mirrors=mirrors))
        yield


def test_a_stalled_mirror_ends_the_demo_with_a_message(silent_mirror, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["scratchml", "demo", "--data", "fashion-mnist", "--download"])
    message = main()
    assert "Could not download Fashion-MNIST" in message and "timed out" in message
    assert files_under(tmp_path) == []


def test_downloads_are_made_in_their_folder_so_that_they_get_its_rights(
    use_mirrors, tmp_path, monkeypatch
):
    moves, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: (moves.append(paths), replace(*paths)))
    use_mirrors("good")
    load_fashion_mnist(tmp_path / "root", download=True)
    assert [old.parent == new.parent for old, new in moves] == [True, True]
