import ctypes
import gc


def collect_less_often() -> None:
    """For a process that has loaded its code and now answers requests."""
    # Freeze what is loaded: it is never freed, and each full collection would delay a request to scan it.
    gc.freeze()
    # One answer about a hub makes some 50,000 objects, which reference counting frees without a collection.
    gc.set_threshold(50_000)


def return_free_memory() -> None:
    """glibc keeps what loading a model, or a burst of requests, once needed. Other C libraries have no such call."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
