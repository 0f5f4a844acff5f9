"""Time a warm call of `crosstest.Judge`, and watch its memory while many distinct pairs go through `run_many`.

python benchmarks/library_calls.py [--pairs 50000]

Memory is that of this process and all its containers. Exits 1 if the median call takes over 10 ms, or if memory grows
by over 10 MB after the first fifth of the pairs, by when the caches are full.
"""

import argparse
import statistics
import sys
import time

import psutil

import crosstest

GOAL_MS, MOST_GROWTH_MB = 10, 10
TASK = {"prompt": "Write add(a, b).", "test": "assert add(1, 2) == 3\nassert add(2, 5) == 7"}


def reply(number):
    """No two are the same, and every other one is wrong."""
    return f"Here it is:\n```python\ndef add(a, b):\n    return a + b + {number} % 2\n```"


def used():
    """CPU seconds and megabytes."""
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    found = [each.as_dict(["cpu_times", "memory_info"]) for each in processes if each.is_running()]
    found = [each for each in found if each["cpu_times"] and each["memory_info"]]
    return sum(sum(each["cpu_times"][:4]) for each in found), sum(each["memory_info"].rss for each in found) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pairs", type=int, default=50_000)
    count = parser.parse_args().pairs
    with crosstest.Judge() as judge:
        start = time.perf_counter()
        judge.run(TASK, reply(0))
        print(f"The first call took {time.perf_counter() - start:.1f} s")
        list(judge.run_many((TASK, reply(number)) for number in range(50)))
        times, cpu = [], used()[0]
        for number in range(count, count + 500):
            start = time.perf_counter()
            result = judge.run(TASK, reply(number))
            times.append(1000 * (time.perf_counter() - start))
            assert result.passed == (number % 2 == 0)
        median = statistics.median(times)
        print(f"A warm call: {median:.1f} ms at the median, and {(used()[0] - cpu) / len(times) * 1000:.1f} ms of CPU")
        sizes, cpu, start = [], used()[0], time.perf_counter()
        for number, result in enumerate(judge.run_many((TASK, reply(number)) for number in range(count))):
            assert result.passed == (number % 2 == 0)
            if (number + 1) % (count // 5) == 0:
                sizes.append(used()[1])
        print(f"{count:,} pairs: {time.perf_counter() - start:.1f} s, and {used()[0] - cpu:.1f} s of CPU")
        print("Megabytes after each fifth:", *(f"{size:.0f}" for size in sizes))
    return median > GOAL_MS or sizes[-1] - sizes[0] > MOST_GROWTH_MB


if __name__ == "__main__":
    sys.exit(main())
