"""A small cache of what was read or worked out from the database."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")

CAPACITY = 64


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    stamp: int | None = None
    value: Any = None


class Memo:
    """Keeps the newest value of each of the keys last used. Threads that ask at once share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots: OrderedDict[Hashable, _Slot] = OrderedDict()

    def get(self, key: Hashable, stamp: int, make: Callable[[], T]) -> T:
        """The value for `key`, made anew unless it was made at this `stamp` or a later one."""
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            if len(self._slots) > CAPACITY:
                self._slots.popitem(last=False)
        with slot.lock:
            if slot.stamp is None or slot.stamp < stamp:
                slot.value, slot.stamp = make(), stamp
            value: T = slot.value
            return value
