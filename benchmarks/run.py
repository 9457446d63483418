"""Every speed target beside its peer, in one run: python benchmarks/run.py [WORD …]

A row is (name, peer's name, target ratio, ours, peer). `ours()` returns the answer; `peer()` returns its CPU
seconds and the answer, or raises FileNotFoundError when the peer is not installed. Each side runs in a
process of its own, on one thread.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads

import itertools
import multiprocessing
import resource
import statistics
import sys
import time

import matrix_rows
import svm_rows

from exactkernel.kernels.kernel import kernel_of

REPEATS, PATIENCE = 5, 2.0  # a side is repeated while it has used fewer CPU seconds than this


def timed(function):
    def call():
        kernel_of.cache_clear()  # so that every call reads and expands its formula
        start = time.process_time()
        answer = function()
        return time.process_time() - start, answer

    return call


def measure(side):
    """The median seconds, the answer as text, and the process's peak memory in MB; None if it is missing."""

    def work(sender):
        runs = []
        try:
            while len(runs) < REPEATS and sum(seconds for seconds, _ in runs) < PATIENCE:
                runs.append(side())
        except FileNotFoundError:
            return sender.send(None)
        peak = max(
            resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )
        return sender.send((statistics.median(seconds for seconds, _ in runs), str(runs[0][1]), peak / 1024))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=work, args=(sender,))
    process.start()
    sender.close()
    result = receiver.recv()
    process.join()
    return result


def main(words):
    print("| Work | Peer | Peer, s | Ours, s | Ratio | Target | Peer, MB | Ours, MB |")
    print("|---|---|--:|--:|--:|--:|--:|--:|", flush=True)
    agreed = True
    for name, peer_name, target, ours, peer in itertools.chain(matrix_rows.rows(), svm_rows.rows()):
        if words and not any(word.lower() in name.lower() for word in words):
            continue
        seconds, answer, memory = measure(ours if getattr(ours, "times_itself", False) else timed(ours))
        if (theirs := measure(peer)) is None:
            print(
                f"| {name} | {peer_name} | missing | {seconds:.3g} | | {target:g}× | | {memory:.0f} |",
                flush=True,
            )
            continue
        ratio = theirs[0] / seconds
        agreed &= answer == theirs[1]
        remark = " ANSWERS DIFFER" if answer != theirs[1] else " (missed)" if ratio < target else ""
        times = f"{theirs[0]:.3g} | {seconds:.3g} | {ratio:.{0 if ratio >= 10 else 2}f}×{remark}"
        print(
            f"| {name} | {peer_name} | {times} | {target:g}× | {theirs[2]:.0f} | {memory:.0f} |", flush=True
        )
    return int(not agreed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
