"""Kill runs at random moments, continue them, and compare the result with an undisturbed run's."""

import random
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from pathlib import Path

import tsenum

RUNS = 50
COMMAND = [sys.executable, "-m", "tsenum", "enumerate", "-n", "2", "--tau", "4", "--out"]


def digest(batches):
    graphs = checksum = 0
    for batch in batches:
        graphs, checksum = graphs + len(batch), zlib.crc32(batch.codes, checksum)
    return graphs, checksum


def finished_cubes(folder):
    journal = Path(folder, "cubes.log")
    return journal.read_bytes().count(b"\n") if journal.exists() else 0


def state(folder):
    try:
        tally = tsenum.status(folder)
    except tsenum.InputError:
        return "before the manifest"
    return "after the last cube" if tally.count else "among the cubes" if tally.graphs else "before the first cube"


def main():
    expected, rng, moments = digest(tsenum.enumerate_batches(2, 4)), random.Random(0), Counter()
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run([*COMMAND, folder], check=True, capture_output=True)
        duration, cubes = time.perf_counter() - start, finished_cubes(folder)
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as folder:
            # The first kill falls anywhere in the start-up. The others follow a random cube, by up to 5 ms.
            for after in (0, *sorted(rng.sample(range(1, cubes), 2))):
                with subprocess.Popen([*COMMAND, folder], stdout=subprocess.DEVNULL) as run:
                    while run.poll() is None and finished_cubes(folder) < after:
                        time.sleep(0.0005)
                    time.sleep(rng.uniform(0, 0.005 if after else 0.5 * duration))
                    run.kill()
                moments[state(folder)] += 1
            printed = subprocess.run([*COMMAND, folder], check=True, capture_output=True).stdout
            assert (int(printed), digest(tsenum.show_batches(folder))) == (expected[0], expected)
    print(f"{RUNS} runs, each killed three times, gave the same {expected[0]:,} graphs in the same order.")
    print("The kills fell:", dict(moments))


if __name__ == "__main__":
    main()
