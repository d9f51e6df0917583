"""The block routine, compiled for each instruction set that this machine can run, in a process of its own."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import llvmlite.binding as llvm
import pytest

# The CPU to compile for, the features that it needs, and the widest registers that its code should name.
TARGETS = {
    "AVX-512": ("x86-64-v4", ["avx512f", "avx512bw", "avx512vl", "avx512dq", "avx512cd"], "zmm"),
    "AVX2": ("x86-64-v3", ["avx2", "bmi2"], "ymm"),
    "SSE2": ("x86-64", ["sse2"], "xmm"),
    "NEON": ("generic", [], ".16b"),
}
CHECK = """
import sys, pytest
status = pytest.main(["-q", "-p", "no:cacheprovider", sys.argv[1]])
from samehand.kernel.block import _meet
open(sys.argv[2], "w").write("".join(_meet.inspect_asm().values()))
sys.exit(status)
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", TARGETS)
def test_every_instruction_set_equals_brute_force(name, tmp_path):
    cpu, needs, registers = TARGETS[name]
    on_arm = platform.machine().lower() in ("arm64", "aarch64")
    if on_arm != (name == "NEON") or not all(llvm.get_host_cpu_features().get(need) for need in needs):
        pytest.skip(f"this CPU has no {name}")
    forced = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", CHECK, Path(__file__).with_name("test_block.py"), tmp_path / "code.s"]
    finished = subprocess.run(command, env=os.environ | forced, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert max(re.findall(r"[xyz]mm|\.16b", (tmp_path / "code.s").read_text())) == registers
