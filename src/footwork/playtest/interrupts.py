"""Turns Ctrl-C into a request to stop, so that what has been found is kept."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Set by the first Ctrl-C or SIGTERM. A second does what it would have done."""
    asked, is_main = threading.Event(), threading.current_thread() is threading.main_thread()
    usual = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM) if is_main}
    usual = {each: how for each, how in usual.items() if how not in (signal.SIG_IGN, None)}

    def put_back() -> None:
        for each, how in usual.items():
            signal.signal(each, how)

    def on_signal(*_: object) -> None:
        asked.set()
        put_back()

    for each in usual:
        signal.signal(each, on_signal)
    try:
        yield asked
    finally:
        put_back()
