"""20 clients of one team race for a quota of 3: on SQLite, and across two servers on PostgreSQL."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from benchmarks.reliability.challenge import NAME, Challenge, challenge, postgres_database, require
from benchmarks.reliability.server import Client, RefusedError, Server, endpoints_of, serving
from ccbench.board.teams import add_team

CLIENTS, QUOTA, ROUNDS = 20, 3, 5


def race(cup: Challenge, servers: list[Server], team: str) -> int:
    """All upload first, and then call at the same instant. Gives how many got in."""
    with cup.open() as board:
        token = add_team(board, team)
    endpoints, start = endpoints_of(servers[0]), threading.Barrier(CLIENTS)
    paths = [cup.file() for _ in range(CLIENTS)]

    def attempt(number: int) -> bool:
        with closing(Client(servers[number % len(servers)], endpoints)) as client:
            file = client.upload(paths[number])
            start.wait(timeout=60)
            try:
                client.call("submit", NAME, file, team, paths[number].stem, token, {})
            except RefusedError as refusal:
                require("quota" in str(refusal), f"a refusal for the quota, not: {refusal}")
                return False
            return True

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(attempt, range(CLIENTS)))


def trial(label: str, processes: int, database: str = "") -> None:
    with challenge(400, QUOTA, database) as cup, ExitStack() as stack:
        servers = [stack.enter_context(serving(cup.home, cup.database)) for _ in range(processes)]
        admitted = [race(cup, servers, f"team {number + 2}") for number in range(ROUNDS)]
        print(f"{label}: of {CLIENTS} clients, {admitted} got in, in {ROUNDS} rounds.")
        require(admitted == [QUOTA] * ROUNDS, f"exactly {QUOTA} in each round")
        require(len(cup.entries()) == QUOTA * ROUNDS, "as many entries as got in")


def main() -> None:
    with postgres_database() as database:
        trial("SQLite, one server", 1)
        trial("SQLite, two servers", 2)
        trial("PostgreSQL, two servers", 2, database)


if __name__ == "__main__":
    main()
