import gzip
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feeds.http.decoding import PIECE_BYTES, decoded
from feeds.problems import FeedError

PACKINGS = {
    "gzip": ("gzip", gzip.compress),
    "x-gzip": ("X-Gzip", gzip.compress),
    "gzip in two members": ("gzip", lambda b: gzip.compress(b[:3]) + gzip.compress(b[3:])),
    "zlib deflate": ("deflate", zlib.compress),
    "raw deflate": ("deflate", lambda b: zlib.compress(b, wbits=-15)),
    "brotli": ("br", lambda b: brotli.compress(b, quality=4)),
    "two layers": ("gzip, br", lambda b: brotli.compress(gzip.compress(b))),
}
each_packing = pytest.mark.parametrize(("encoding", "pack"), PACKINGS.values(), ids=PACKINGS)


def in_chunks(data, size):
    return (data[start : start + size] for start in range(0, len(data), size))


@each_packing
@given(body=st.binary(max_size=300), size=st.integers(1, 40))
def test_a_body_comes_back_however_it_is_split(encoding, pack, body, size):
    assert b"".join(decoded(in_chunks(pack(body), size), encoding)) == body


@each_packing
@pytest.mark.parametrize("missing", [1, 4, 20])
def test_a_cut_off_body_is_refused(encoding, pack, missing):
    packed = pack(bytes(range(256)) * 4)[:-missing]
    with pytest.raises(FeedError, match="ends before"):
        list(decoded(in_chunks(packed, 64), encoding))


@each_packing
def test_pieces_stay_small_however_well_the_body_packs(encoding, pack):
    sizes = [len(piece) for piece in decoded(iter([pack(bytes(40 * PIECE_BYTES))]), encoding)]
    assert sum(sizes) == 40 * PIECE_BYTES
    assert max(sizes) <= 4 * PIECE_BYTES


@pytest.mark.parametrize("encoding", ["", "identity", "UTF-8", "none"])
def test_words_that_name_no_compression_are_ignored(encoding):
    assert list(decoded(iter([b"{}"]), encoding)) == [b"{}"]


@pytest.mark.parametrize("encoding", ["gzip", "br", "zstd", "gzip,gzip,gzip,gzip"])
def test_a_body_that_does_not_fit_its_encoding_is_refused(encoding):
    with pytest.raises(FeedError) as refused:
        list(decoded(iter([b'{"version": "1.0", "items": []}']), encoding))
    assert refused.value.problem.code == "response_broken"
