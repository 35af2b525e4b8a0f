"""Plays pipelines in one lasting process, because a new one waits half a second for the GPU.

It calls GStreamer's C functions, so the tests need no Python bindings.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from ctypes import CDLL, POINTER, Structure, byref, c_char_p, c_int, c_uint64, c_void_p
from functools import cache
from multiprocessing import get_context

STATE_NULL, STATE_READY, STATE_PLAYING = 1, 2, 4
MESSAGE_EOS, MESSAGE_ERROR, MESSAGE_WARNING = 1, 2, 4
LOG_CRITICAL, LOG_WARNING = 8, 16
FOREVER = c_uint64(-1)


class GError(Structure):
    _fields_ = [("domain", c_int), ("code", c_int), ("message", c_char_p)]


class Handle(c_void_p):
    """As a result type, it keeps ctypes from cutting the address down to an int."""


@cache
def _gstreamer():
    os.environ["G_DEBUG"] = "fatal-criticals"
    gst = CDLL("libgstreamer-1.0.so.0")
    for function in [
        gst.gst_parse_launchv,
        gst.gst_element_get_bus,
        gst.gst_bus_timed_pop_filtered,
        gst.gst_message_get_structure,
    ]:
        function.restype = Handle
    gst.gst_init(None, None)
    return gst


def _note(message, complaints):
    """Frees the message, and returns its type."""
    gst = _gstreamer()
    details = gst.gst_message_get_structure(message)
    found = MESSAGE_EOS
    for kind, name, parse in [
        (MESSAGE_ERROR, b"GstMessageError", gst.gst_message_parse_error),
        (MESSAGE_WARNING, b"GstMessageWarning", gst.gst_message_parse_warning),
    ]:
        if details and gst.gst_structure_has_name(details, name):
            error = POINTER(GError)()
            parse(message, byref(error), None)
            complaints[kind].append(error.contents.message.decode())
            found = kind
    gst.gst_mini_object_unref(message)
    return found


def _play(words, folder):
    gst = _gstreamer()
    os.chdir(folder)
    error = POINTER(GError)()
    arguments = (c_char_p * (len(words) + 1))(*map(os.fsencode, words))
    pipeline = gst.gst_parse_launchv(arguments, byref(error))
    assert not error, error.contents.message.decode()

    bus = gst.gst_element_get_bus(pipeline)
    gst.gst_element_set_state(pipeline, STATE_PLAYING)
    complaints = {MESSAGE_ERROR: [], MESSAGE_WARNING: []}
    patience = FOREVER
    while message := gst.gst_bus_timed_pop_filtered(
        bus, patience, MESSAGE_EOS | MESSAGE_ERROR | MESSAGE_WARNING
    ):
        kind = _note(message, complaints)
        if kind != MESSAGE_WARNING and patience is FOREVER:
            # A stop may post more, which the bus keeps until the NULL state.
            gst.gst_element_set_state(pipeline, STATE_READY)
            patience = c_uint64(0)
    gst.gst_element_set_state(pipeline, STATE_NULL)
    gst.gst_object_unref(bus)
    gst.gst_object_unref(pipeline)
    assert not complaints[MESSAGE_ERROR], "\n".join(complaints[MESSAGE_ERROR])
    return complaints[MESSAGE_WARNING]


def _shut_down():
    gst = _gstreamer()
    gst.g_log_set_always_fatal(LOG_CRITICAL | LOG_WARNING)
    gst.gst_deinit()


@cache
def _process():
    return ProcessPoolExecutor(1, get_context("spawn"))


def play(pipeline, folder):
    """Takes what gst-launch-1.0 takes. Returns the warnings, and fails with the errors."""
    try:
        return _process().submit(_play, pipeline.split(), folder).result()
    except BrokenProcessPool:
        # A crash fails only the test that caused it.
        _process.cache_clear()
        raise


def shut_down():
    """Fails if GStreamer then warns, as its leaks tracer does."""
    _process().submit(_shut_down).result()
