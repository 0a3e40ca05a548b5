"""Undoes Content-Encoding in small pieces, and notices a stream that ends too early."""

import zlib
from collections.abc import Iterator
from itertools import chain

import brotli

from feeds.problems import FeedError, refusal

PIECE_BYTES = 256 * 1024
_MAX_LAYERS = 3
_GZIP_MAGIC = b"\x1f\x8b"


def decoded(chunks: Iterator[bytes], content_encoding: str) -> Iterator[bytes]:
    names = [name.strip() for name in content_encoding.lower().split(",")]
    if unread := {"zstd", "compress"}.intersection(names):
        raise refusal("response_broken", f"The body is in {min(unread)}, which we did not accept.")
    # Other words are no compression: servers send "identity", "none" and "utf-8" here.
    layers = [_DECODERS[name] for name in names if name in _DECODERS]
    if len(layers) > _MAX_LAYERS:
        raise refusal("response_broken", f"The body is compressed over {_MAX_LAYERS} times.")
    for decoder in reversed(layers):
        chunks = decoder(chunks)
    try:
        yield from chunks
    except (zlib.error, brotli.error):
        message = "The body is not compressed as its Content-Encoding says."
        raise refusal("response_broken", message) from None


def _inflate(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """gzip of any number of members, zlib or raw deflate, told apart by the first two bytes."""
    data = _at_least_two(b"", chunks)
    while data:
        wrapped = data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
        stream = zlib.decompressobj(47 if wrapped or data.startswith(_GZIP_MAGIC) else -15)
        while not stream.eof:
            piece = stream.decompress(data, PIECE_BYTES)
            yield piece
            data = stream.unconsumed_tail
            starved = not data and len(piece) < PIECE_BYTES and not stream.eof
            if starved and not (data := next(filter(None, chunks), b"")):
                raise _cut_off()
        data = _at_least_two(stream.unused_data, chunks)
        if not data.startswith(_GZIP_MAGIC):
            return


def _at_least_two(data: bytes, chunks: Iterator[bytes]) -> bytes:
    while len(data) < 2 and (more := next(chunks, None)) is not None:
        data += more
    return data


def _unbrotli(chunks: Iterator[bytes]) -> Iterator[bytes]:
    stream = brotli.Decompressor()
    for chunk in chain(chunks, [b""]):
        piece = stream.process(chunk, output_buffer_limit=PIECE_BYTES)
        while piece or not stream.can_accept_more_data():
            yield piece
            piece = stream.process(b"", output_buffer_limit=PIECE_BYTES)
    if not stream.is_finished():
        raise _cut_off()


def _cut_off() -> FeedError:
    return refusal("response_broken", "The compressed body ends before it is complete.")


_DECODERS = {"gzip": _inflate, "x-gzip": _inflate, "deflate": _inflate, "br": _unbrotli}
