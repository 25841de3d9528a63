"""How much of this machine, or this container, a run may use."""

import os
from pathlib import Path

# One job may keep R, two JVMs and Python warm.
BYTES_PER_JOB = 1.5e9
# One fit may need no more than this proportion of the memory.
USABLE_PROPORTION = 0.8
CGROUPS = Path("/sys/fs/cgroup")


def memory_limit(cgroups: Path = CGROUPS, membership: Path = Path("/proc/self/cgroup")) -> int:
    """The machine's memory in bytes, or the least limit of this process's control groups."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers == "" or "memory" in controllers.split(","):
            root, name = (
                (cgroups / "memory", "memory.limit_in_bytes") if controllers else (cgroups, "memory.max")
            )
            files = (root / group.relative_to("/") / name for group in (Path(path), *Path(path).parents))
            stated = (file.read_text().strip() for file in files if file.exists())
            limits += [int(text) for text in stated if text.isdigit()]
    return min(limits)


def default_jobs(largest_fit_bytes: float = 0) -> int:
    """As many fits at a time as there are cores for, and memory."""
    from joblib import cpu_count  # It knows of affinity and container quotas.

    return max(1, min(int(cpu_count()), int(memory_limit() / (BYTES_PER_JOB + largest_fit_bytes))))
