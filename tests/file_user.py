"""Uses files as a service or a job would, until it is ended. It prints a line once it is under way.

file_user.py direct PATH...   reads each past the page cache, at up to 200 requests of 64 KiB a second
file_user.py rarely PATH      the same, at 40 requests of 4 KiB
file_user.py map PATH         keeps touching every page of it
file_user.py scan PATH        reads it through the page cache, and prints a line each time round
file_user.py slowly PATH      the same, with a rest each time round
"""

import mmap
import os
import sys
import threading
import time
from functools import partial


def direct(path, request=64 << 10, gap=0.005):
    file, buffer = os.open(path, os.O_RDONLY | os.O_DIRECT), mmap.mmap(-1, request)
    due = time.monotonic()
    while True:
        os.preadv(file, [buffer], 0)
        due = max(due + gap, time.monotonic() - 0.1)
        time.sleep(max(0, due - time.monotonic()))


def keep_mapped(path):
    with open(path, "rb") as file:
        pages = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    pages[:: mmap.PAGESIZE]
    print("mapped", flush=True)
    while True:
        time.sleep(0.2)
        pages[:: mmap.PAGESIZE]


def scan(path, rest=0):
    print("scanning", flush=True)
    buffer = bytearray(1 << 20)
    while True:
        with open(path, "rb", buffering=0) as file:
            while file.readinto(buffer):
                time.sleep(0.002)
        print("again", flush=True)
        time.sleep(rest)


if __name__ == "__main__":
    mode, *paths = sys.argv[1:]
    if mode in ("direct", "rarely"):
        for each in paths:
            threading.Thread(target=direct, args=[each] if mode == "direct" else [each, 4096, 0.025]).start()
        print("reading", flush=True)
    else:
        {"map": keep_mapped, "scan": scan, "slowly": partial(scan, rest=0.4)}[mode](*paths)
