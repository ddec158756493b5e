"""Signing through the cluster's munged; the munge command would cost a process a credential."""

import ctypes

UID_RESTRICTION = 9  # MUNGE_OPT_UID_RESTRICTION
LIBC = ctypes.CDLL(None)
MUNGE = ctypes.CDLL("libmunge.so.2")
MUNGE.munge_ctx_create.restype = ctypes.c_void_p


def check(code: int) -> None:
    if code:
        raise RuntimeError(f"MUNGE failed with error {code}")


def seal(text: bytes, reader: int) -> bytes:
    context, credential = ctypes.c_void_p(MUNGE.munge_ctx_create()), ctypes.c_void_p()
    try:
        check(MUNGE.munge_ctx_set(context, UID_RESTRICTION, reader))
        check(MUNGE.munge_encode(ctypes.byref(credential), context, text, len(text)))
        return ctypes.string_at(credential) + b"\n"
    finally:
        LIBC.free(credential)
        MUNGE.munge_ctx_destroy(context)


def unseal(line: bytes) -> tuple[bytes, int]:
    """The text, and who signed it."""
    text, length, signer = ctypes.c_void_p(), ctypes.c_int(), ctypes.c_uint()
    try:
        check(MUNGE.munge_decode(line, None, ctypes.byref(text), ctypes.byref(length),
                                 ctypes.byref(signer), None))
        return ctypes.string_at(text, length.value), signer.value
    finally:
        LIBC.free(text)
