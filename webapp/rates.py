"""How often one address may do something costly."""

import ipaddress
import math
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable

from ccbench.errors import UserError

_HOUR = 3600
_MOST_ADDRESSES = 50_000


class HourlyLimit:
    """At most `limit` of a thing, such as "photos", for each address in any hour."""

    def __init__(self, limit: int, things: str, clock: Callable[[], float] = time.monotonic):
        self._limit = limit
        self._things = things
        self._clock = clock
        self._spent: OrderedDict[str, deque[float]] = OrderedDict()
        self._lock = threading.Lock()

    def spend(self, address: str, count: int = 1) -> None:
        """Count them, or refuse them all and count none."""
        allowance = f"This server takes {self._limit:,} {self._things} an hour from one address"
        if count > self._limit:
            raise UserError(f"{allowance}, and these are {count:,}. Send fewer.")
        with self._lock:
            now = self._clock()
            times = self._recent(_subscriber(address), now)
            surplus = len(times) + count - self._limit
            if surplus > 0:
                minutes = math.ceil((times[surplus - 1] + _HOUR - now) / 60)
                raise UserError(f"{allowance}. Try again in {minutes} min.")
            times.extend([now] * count)

    def _recent(self, subscriber: str, now: float) -> deque[float]:
        times = self._spent.setdefault(subscriber, deque())
        self._spent.move_to_end(subscriber)
        if len(self._spent) > _MOST_ADDRESSES:
            self._spent.popitem(last=False)
        while times and times[0] <= now - _HOUR:
            times.popleft()
        return times


def _subscriber(address: str) -> str:
    """An IPv6 subscriber has a whole /64 to choose addresses from."""
    try:
        six = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(six.ipv4_mapped or ipaddress.IPv6Network((int(six), 64), strict=False))
