#!/usr/bin/env python3
"""Lists what each kernel of a finished build takes of a multiprocessor, and fails on waste.

It needs cuobjdump and c++filt, and no GPU. Code for x.0 is also judged on the GPUs of x.y that
have no code of their own in the build, since they run it. Waste is a spill, except on 8.0, 9.0 and
10.0, or too few resident blocks or warps. cuda/runtime/tuning.hpp has the bounds to change.
"""

import argparse
import math
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

WARP_SIZE = 32
KB = 1024


@dataclass(frozen=True)
class Multiprocessor:
    warps: int
    blocks: int
    shared_bytes: int
    reserved_bytes: int = KB  # Of shared memory, for each block.
    shared_unit: int = 128


GPUS = {
    75: Multiprocessor(32, 16, 64 * KB, reserved_bytes=0, shared_unit=256),
    80: Multiprocessor(64, 32, 164 * KB),
    86: Multiprocessor(48, 16, 100 * KB),
    87: Multiprocessor(48, 16, 164 * KB),
    89: Multiprocessor(48, 24, 100 * KB),
    90: Multiprocessor(64, 32, 228 * KB),
    100: Multiprocessor(64, 32, 228 * KB),
    120: Multiprocessor(48, 24, 100 * KB),
}
# These run only their own code.
TEGRAS = {87}
# Their launch bounds were timed on Hopper, and trade a few spills for more resident warps.
MAY_SPILL = {80, 90, 100}
SCHEDULERS = 4
# CUB chooses its own sizes, and the fit is a single block.
MAY_RUN_ALONE = ("cub::", "fit_exposure")


@dataclass(frozen=True)
class Kernel:
    symbol: str
    architecture: int
    threads: int | None  # The launch bound, if it has one.
    registers: int
    spills: int  # Instructions that store or reload a register.
    stack_bytes: int
    shared_bytes: int

    def resident_warps(self, gpu: Multiprocessor) -> int | None:
        """For blocks as large as the launch bound, and without dynamic shared memory."""
        if self.threads is None:
            return None
        warps = math.ceil(self.threads / WARP_SIZE)
        # Each scheduler has 512 registers a lane, and hands them out in eights.
        by_registers = SCHEDULERS * (512 // round_up(self.registers, 8))
        blocks = min(gpu.blocks, min(gpu.warps, by_registers) // warps)
        if shared := round_up(self.shared_bytes + gpu.reserved_bytes, gpu.shared_unit):
            blocks = min(blocks, gpu.shared_bytes // shared)
        return blocks * warps

    def leaves_idle(self, gpu: Multiprocessor) -> bool:
        """A scheduler without a warp idles, and so does a lone block at each of its barriers."""
        warps = self.resident_warps(gpu)
        if warps is None or self.threads is None:
            return False
        is_alone = warps * WARP_SIZE < 2 * self.threads
        return warps < SCHEDULERS or (is_alone and 2 * warps < gpu.warps)


def round_up(value: int, unit: int) -> int:
    return math.ceil(value / unit) * unit


def output_of(*command: str | Path, given: str = "") -> str:
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def numbers_by_symbol(pattern: str, dump: str) -> dict[str, int]:
    return {symbol: int(number, 0) for symbol, number in re.findall(pattern, dump)}


def kernels_in_cubin(dump: str, architecture: int) -> Iterator[Kernel]:
    registers = numbers_by_symbol(r"function: (\w+)\(\w+\)\s+register count: (\w+)", dump)
    stacks = numbers_by_symbol(r"function: (\w+)\(\w+\)\s+frame size: (\w+)", dump)
    shared = {
        symbol: int(size, 16)
        for size, symbol in re.findall(
            r"^ +\w+ +\w+ +(\w+) .*NOBITS.* \.nv\.shared\.(\w+)$", dump, re.M
        )
    }
    for symbol, attributes in re.findall(r"^\.nv\.info\.(\w+)\n((?:[^.\n].*\n|\n)*)", dump, re.M):
        bound = re.search(r"EIATTR_MAX_THREADS\n.*\n\tValue:(.*)", attributes)
        # From 9.0 on, the section includes the reserved part.
        reserved = KB if architecture >= 90 else 0
        yield Kernel(
            symbol,
            architecture,
            threads=math.prod(int(side, 0) for side in bound[1].split()) if bound else None,
            registers=registers[symbol],
            spills=attributes.count("SpillRefill"),
            stack_bytes=stacks[symbol],
            shared_bytes=max(shared.get(symbol, 0) - reserved, 0),
        )


def kernels_in(binary: Path) -> Iterator[Kernel]:
    for dump in re.split(r"^64-bit ELF:", output_of("cuobjdump", "-elf", binary), flags=re.M)[1:]:
        header = re.match(r".* sm=(\d+)\w*, toolkit=(\d+)", dump)
        if not header or int(header[2]) < 13:
            sys.exit(f"{binary} may not mark its spills. Build it with CUDA 13 or later.")
        yield from kernels_in_cubin(dump, int(header[1]))


def gpus_that_run(architecture: int, built: set[int]) -> list[int]:
    def code_for(gpu: int) -> int | None:
        fitting = [code for code in built - TEGRAS if code // 10 == gpu // 10 and code <= gpu]
        return max(fitting, default=None)

    others = {gpu for gpu in GPUS.keys() - TEGRAS if code_for(gpu) == architecture}
    return sorted({architecture} | others)


def occupancy_of(kernel: Kernel, gpu: int) -> str:
    if gpu not in GPUS:
        return "?"
    return f"{kernel.resident_warps(GPUS[gpu]) or '?'}/{GPUS[gpu].warps}"


def short_names(symbols: Sequence[str]) -> dict[str, str]:
    names = output_of("c++filt", "--no-params", given="\n".join(symbols))
    scopes = r"\(anonymous namespace\)::|\b(cudafilters|cuda)::"
    return dict(zip(symbols, re.sub(scopes, "", names).splitlines(), strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", nargs="+", type=Path, help="the plugin, objects or cubins")
    kernels = [kernel for path in parser.parse_args().binaries for kernel in kernels_in(path)]
    if not kernels:
        sys.exit("There is no machine code for a GPU in that.")
    names = short_names([kernel.symbol for kernel in kernels])
    built = {kernel.architecture for kernel in kernels}
    kernels.sort(key=lambda kernel: (names[kernel.symbol], kernel.architecture))

    print("Code GPU Threads Registers Spills Stack Shared Warps Kernel")
    faults = []
    for kernel in kernels:
        for gpu in gpus_that_run(kernel.architecture, built):
            warps = occupancy_of(kernel, gpu)
            print(
                f"{kernel.architecture:4} {gpu:3} {kernel.threads or '?':>7} {kernel.registers:9}"
                f" {kernel.spills:6} {kernel.stack_bytes:5} {kernel.shared_bytes:6} {warps:>5}"
                f" {names[kernel.symbol]}"
            )
            if kernel.spills > 0 and gpu not in MAY_SPILL:
                faults.append(f"{names[kernel.symbol]} spills on {gpu / 10}.\n")
            is_judged = gpu in GPUS and not names[kernel.symbol].startswith(MAY_RUN_ALONE)
            if is_judged and kernel.leaves_idle(GPUS[gpu]):
                faults.append(f"{names[kernel.symbol]} has only {warps} warps on {gpu / 10}.\n")
    sys.stderr.writelines(faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
