"""What each job has or needs of each pool, at Slurm and at the license servers."""

from collections.abc import Iterable

from slurm_releasable.site.live import Job
from slurm_releasable.site.queue import AT_SERVER, Pool, Queue, is_charged


class Holdings:
    """`users` has each pool's holders. `usable` is what is free or theirs."""

    def __init__(self, queue: Queue, allocated: list[Job]) -> None:
        self._queue = queue
        self._resources = {resource for resource, _ in queue.pools}
        self._tokens = {job.id: self._in_slurm(job) | self._at_servers(job) for job in allocated}
        at_servers = {(name, AT_SERVER): v.total - v.outside for name, v in queue.servers.items()}
        self.users: dict[Pool, list[Job]] = {pool: [] for pool in (*queue.pools, *at_servers)}
        for job in filter(is_charged, allocated):
            self.add_user(job)
        # What is neither free nor a known job's never comes free, as far as we can tell.
        self.usable = at_servers | {
            pool: min(count.total, count.free + self.total(pool, self.users[pool]))
            for pool, count in queue.pools.items()
        }

    def of(self, job: Job) -> dict[Pool, int]:
        return self._tokens[job.id]

    def total(self, pool: Pool, jobs: Iterable[Job]) -> int:
        return sum(self._tokens[job.id][pool] for job in jobs)

    def add_user(self, job: Job) -> None:
        for pool in self._tokens[job.id]:
            self.users[pool].append(job)

    def could_fit(self, job: Job) -> bool:
        pools = self._queue.pools
        return all(n <= pools[pool].total for pool, n in self.of(job).items() if pool in pools)

    def wants(self, job: Job) -> dict[Pool, int]:
        """Only Slurm knows where it will run, so it is taken to need a GRES on every node."""
        asked = {name: job.asks(name) for name in self._resources}
        in_slurm = {
            (name, node): asked[name]
            for (name, node), count in self._queue.pools.items()
            if asked[name] and (not node or asked[name] <= count.total)
        }
        return in_slurm | {
            (name, AT_SERVER): max(job.asks(name), job.recorded(name)) + view.headroom
            for name, view in self._queue.servers.items()
            if job.asks(name)
        }

    def is_short(self, wants: dict[Pool, int]) -> bool:
        """Whether some resource is not free now, on any node or at its server."""
        pools, servers = self._queue.pools, self._queue.servers
        if any(n > servers[name].room for (name, at), n in wants.items() if at == AT_SERVER):
            return True
        free = {pool[0] for pool, n in wants.items() if pool in pools and n <= pools[pool].free}
        return free != {name for name, _ in wants}

    def _in_slurm(self, job: Job) -> dict[Pool, int]:
        pools = (
            (name, node)
            for name in self._resources
            for node in (job.nodes if name.startswith("gres/") else ("",))
        )
        tokens = {pool: job.tokens_in(*pool) for pool in pools if pool in self._queue.pools}
        for pool in tokens:
            if pool[0] in self._queue.servers:
                # Its record has its charge, of which Slurm counts only the request.
                tokens[pool] = min(tokens[pool], job.asks(pool[0]))
        return {pool: count for pool, count in tokens.items() if count}

    def _at_servers(self, job: Job) -> dict[Pool, int]:
        tokens = {}
        for name in self._queue.servers:
            nodes = job.nodes if name.startswith("gres/") else ("",)
            asked = sum(job.tokens_in(name, node) for node in nodes)
            tokens[name, AT_SERVER] = max(asked, job.charges.get(name, 0))
        return {pool: count for pool, count in tokens.items() if count}
