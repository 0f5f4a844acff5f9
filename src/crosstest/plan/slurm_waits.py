"""How long to wait: for a job that cannot start, for room in the queue, and before SLURM is asked again."""

import logging
import re
import time
from dataclasses import dataclass
from typing import NamedTuple

_log = logging.getLogger(__name__)

MINUTE, HOUR = 60.0, 3600.0
LONGEST_PAUSE = 180.0  # SLURM keeps an ended job in the queue for 300 s by default
ROOM_PATIENCE = 6 * HOUR  # a limit of zero looks like a full queue


class Obstacle(NamedTuple):
    reasons: str  # a pattern for what squeue gives as the reason of a pending job
    patience: float  # seconds for which the reason must last before the job is cancelled
    advice: str


_ACCOUNT = "Check `account` and `gpu_account` in the profile"
_QOS = "Check `qos` and `gpu_qos` in the profile"
_PARTITION = "`partition` or `gpu_partition`"
# The first that matches holds. For any other reason a job waits as long as it takes.
OBSTACLES = (
    # SLURM also gives these while nodes are drained, or while it cannot reach its database.
    Obstacle("PartitionNodeLimit", 24 * HOUR, f"See in `sinfo` if the nodes are down, or set another {_PARTITION}."),
    Obstacle("InvalidAccount", HOUR, f"{_ACCOUNT} against `sacctmgr show associations user=$USER`."),
    Obstacle("InvalidQOS", HOUR, f"{_QOS} against `sacctmgr show associations user=$USER`."),
    Obstacle(
        "BadConstraints", HOUR, "Check `gpu_constraint`, `gpu_model` and `cores` against `sinfo -o '%P %c %G %f'`."
    ),
    # Only an administrator can clear these.
    Obstacle("AccountNotAllowed", 5 * MINUTE, f"{_ACCOUNT}: the partition does not take this account."),
    Obstacle("QOSNotAllowed", 5 * MINUTE, f"{_QOS}: the partition does not take this QOS."),
    Obstacle("QOSMin", 5 * MINUTE, f"{_QOS}: this one is for larger jobs, or only for jobs with GPUs."),
    Obstacle("PartitionConfig", 5 * MINUTE, f"Lower `cores` or `max_memory_mb`, or set another {_PARTITION}."),
    Obstacle(
        r"PartitionTimeLimit|MaxWall\w*PerJob|MinutesPerJob|MinsPerJob",
        5 * MINUTE,
        "Lower `max_minutes` in the profile.",
    ),
    Obstacle(r"MaxMem\w*Per(Limit|Job|Node)", 5 * MINUTE, "Lower `max_memory_mb` in the profile."),
    Obstacle(r"MaxCpuPer(Job|Node)", 5 * MINUTE, "Lower `cores` in the profile, or the model's `gpus`."),
    Obstacle(
        r"Max\w*Per(Job|Node)", 5 * MINUTE, "Lower the model's `gpus`, or set a `qos` or `gpu_qos` that allows more."
    ),
)

# Not "job submit limit": sbatch prints those words for a job that is too large, too.
_NO_ROOM = re.compile(r"(Max|Grp)SubmitJob|Resource temporarily unavailable|Unable to contact slurm controller")


@dataclass
class Stall:
    """What has kept a pending job from starting, and since when."""

    several_partitions: bool = False  # SLURM gives the reason in one of them, and the job may start in another
    obstacle: Obstacle | None = None
    since: float = 0.0

    def observe(self, job: str, reason: str) -> str | None:
        """Take note of the job's present reason. If it has lasted too long, return why the job is given up."""
        obstacle = next((each for each in OBSTACLES if re.search(each.reasons, reason)), None)
        if obstacle and self.several_partitions:
            obstacle = obstacle._replace(patience=24 * HOUR)
        if obstacle != self.obstacle:
            self.obstacle, self.since = obstacle, time.monotonic()
            if obstacle:
                limit = _duration(obstacle.patience)
                _log.warning(
                    f"{job} cannot start ({reason}), and is cancelled if that lasts {limit}. {obstacle.advice}"
                )
        if obstacle and time.monotonic() - self.since >= obstacle.patience:
            return f"{job} could not start for {_duration(obstacle.patience)} ({reason}). {obstacle.advice}"
        return None


@dataclass
class Room:
    """Whether a submission that sbatch has refused should be made again later."""

    empty_since: float | None = None  # the first refusal since the user last had a job in the queue

    def may_come(self, refusal: str, *, queue_empty: bool) -> bool:
        if not _NO_ROOM.search(refusal):
            return False
        if not queue_empty:
            self.empty_since = None
        elif self.empty_since is None:
            self.empty_since = time.monotonic()
        return self.empty_since is None or time.monotonic() - self.empty_since < ROOM_PATIENCE


@dataclass
class Backoff:
    """When to ask SLURM again: after a quarter of the time for which nothing has happened."""

    jobs: object = None
    changed: float = 0.0
    asked: float = 0.0

    def due(self, jobs: object) -> bool:
        """`jobs` is what is known of them without asking. When that changes, SLURM is asked at once."""
        now = time.monotonic()
        if jobs != self.jobs:
            self.jobs, self.changed = jobs, now
        if now - self.asked < min((now - self.changed) / 4, LONGEST_PAUSE):
            return False
        self.asked = now
        return True


def _duration(seconds: float) -> str:
    return f"{seconds / HOUR:g} h" if seconds >= HOUR else f"{seconds / MINUTE:g} min"
