"""Kill runs at random moments, continue them, and compare the result with an undisturbed run's."""

import random
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter

import tsenum

RUNS = 50
COMMAND = [sys.executable, "-m", "tsenum", "enumerate", "-n", "2", "--tau", "4", "--out"]


def digest(batches):
    graphs = checksum = 0
    for batch in batches:
        graphs, checksum = graphs + len(batch), zlib.crc32(batch.codes, checksum)
    return graphs, checksum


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
        duration = time.perf_counter() - start
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as folder:
            # Half of the first kills fall in the last quarter, where the cubes are written.
            for earliest in (rng.choice([0, 0.75]), 0.75):
                with subprocess.Popen([*COMMAND, folder], stdout=subprocess.DEVNULL) as run:
                    time.sleep(rng.uniform(earliest, 1) * duration)
                    run.kill()
                moments[state(folder)] += 1
            printed = subprocess.run([*COMMAND, folder], check=True, capture_output=True).stdout
            assert (int(printed), digest(tsenum.show_batches(folder))) == (expected[0], expected)
    print(f"{RUNS} runs, each killed twice, gave the same {expected[0]:,} graphs in the same order.")
    print("The kills fell:", dict(moments))


if __name__ == "__main__":
    main()
