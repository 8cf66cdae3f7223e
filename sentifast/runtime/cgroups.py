"""The limits that Linux's control groups put on this process, as Docker, Kubernetes, systemd and Slurm set them."""

import math
import os
from collections.abc import Iterator

MEMBERSHIPS = "/proc/self/cgroup"
ROOT = "/sys/fs/cgroup"


def _lines(path: str) -> list[str]:
    try:
        with open(path) as file:
            return file.read().splitlines()
    except OSError:  # no such limit, or not Linux
        return []


def _groups(controller: str) -> Iterator[str]:
    """The folders of this process's group and of every group above it, since each one's limit holds."""
    for membership in _lines(MEMBERSHIPS):
        _, controllers, path = membership.split(":", 2)
        if not controllers:  # version 2 has one tree for all controllers
            tree = ROOT
        elif controller in controllers.split(","):
            tree = os.path.join(ROOT, controller)
        else:
            continue
        names = [name for name in path.split("/") if name]
        for depth in range(len(names) + 1):
            yield os.path.join(tree, *names[:depth])


def _fields(group: str, *names: str) -> list[str]:
    return [field for name in names for line in _lines(os.path.join(group, name)) for field in line.split()]


def memory_quota() -> float:
    """In bytes, or infinity."""
    limits = [limit for group in _groups("memory") for limit in _fields(group, "memory.max", "memory.limit_in_bytes")]
    return min((int(limit) for limit in limits if limit.isdigit()), default=math.inf)


def cpu_quota() -> float:
    """In whole cores, or infinity."""
    cores = math.inf
    for group in _groups("cpu"):
        match _fields(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [time, period] if time.isdigit():
                cores = min(cores, math.ceil(int(time) / int(period)))
    return cores
