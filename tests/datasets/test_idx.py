import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from scratchml.datasets import read_idx
from tests.datasets.files import idx_bytes, mutations
from tests.helpers import peak_memory_below

VALUES = np.arange(60, dtype=np.uint8).reshape(3, 4, 5)
PACKINGS = pytest.mark.parametrize("pack", [bytes, gzip.compress])


@pytest.fixture
def read(tmp_path):
    def read_content(content):
        (tmp_path / "file").write_bytes(content)
        return read_idx(tmp_path / "file")

    return read_content


@PACKINGS
@pytest.mark.parametrize(
    ("code", "dtype"), [(8, "u1"), (9, "i1"), (11, "i2"), (12, "i4"), (13, "f4"), (14, "f8")]
)
def test_every_type_is_read_into_a_native_writable_array(read, pack, code, dtype):
    array = read(pack(idx_bytes(VALUES.astype(dtype), code)))
    assert_array_equal(array, VALUES.astype(dtype), strict=True)
    assert array.flags.writeable


@PACKINGS
def test_a_file_cut_at_any_byte_is_refused(read, pack):
    content = pack(idx_bytes(VALUES))
    for length in range(len(content)):
        with pytest.raises(ValueError, match="truncated"):
            read(content[:length])


@PACKINGS
@pytest.mark.parametrize("shape", [(2**32 - 1,) * 3, (60_000, 28, 28), (3, 4, 6), (3, 4, 4)])
def test_a_false_shape_is_refused_without_allocating_it(read, pack, shape):
    with peak_memory_below(3), pytest.raises(ValueError, match="claims|too early"):
        read(pack(idx_bytes(VALUES, shape=shape)))


def test_a_claim_that_the_archive_could_have_met_costs_only_what_it_holds(read):
    noise = np.random.default_rng(0).integers(0, 256, 200_000, np.uint8)
    content = gzip.compress(idx_bytes(noise, shape=(150_000_000,)))
    with peak_memory_below(3), pytest.raises(ValueError, match="too early"):
        read(content)


def test_an_archive_that_unpacks_to_far_more_than_it_claims_is_not_unpacked(read):
    content = gzip.compress(idx_bytes(VALUES) + bytes(20_000_000), compresslevel=1)
    with peak_memory_below(3), pytest.raises(ValueError, match="holds more"):
        read(content)


@pytest.mark.parametrize("content", [b"", b"<html>Not Found</html>", b"\0\0\x08\0\x01"])
def test_another_kind_of_file_is_refused_by_name(read, content):
    with pytest.raises(ValueError, match="file is truncated, corrupt or not an IDX file"):
        read(content)


def test_a_mutated_archive_is_refused_or_read_unchanged(read):
    refused = 0
    for content in mutations(gzip.compress(idx_bytes(VALUES), mtime=0), 150):
        try:
            array = read(content)
        except ValueError:
            refused += 1
        else:
            assert_array_equal(array, VALUES, strict=True)  # the damage hit gzip's time stamp
    assert refused > 400
