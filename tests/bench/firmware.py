"""The core against its ceilings on a Cortex-M4, as tests/firmware/size measures it."""

import re
import subprocess

from common import HERE


def size(report):
    # It exits 1 past a ceiling, which is for the report to say.
    done = subprocess.run([HERE.parent / "firmware/size"], capture_output=True, text=True)
    figures = re.findall(r"^(.+?) +([\d,]+)  ceiling +([\d,]+)", done.stdout, re.M)
    assert done.returncode == 0 or done.stderr.startswith("Past the ceiling"), done.stderr
    assert figures, done.stdout
    for name, *numbers in figures:
        value, ceiling = (int(number.replace(",", "")) for number in numbers)
        report.at_most(name, value, ceiling, "{:,}")
