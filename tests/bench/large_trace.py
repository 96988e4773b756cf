"""The time and the memory that large traces take in `fedplan call`, on the default budget."""
import json
import os
import subprocess
import sys
import tempfile
import time

from harness.server import PROGRAM

ROUNDS = 10


def write_body(file, jobs, as_text):
    """Piece by piece, so that this process stays small beside the one that it measures."""
    def write(text):
        file.write(text.replace('"', '\\"').replace("\n", "\\n") if as_text else text)

    file.write('{"training": {"rounds": 2}, "trials": 1, "pilot": ' + '["'[as_text])
    cohort = jobs // ROUNDS
    for number in range(1, ROUNDS + 1):
        start_ms = number * 10**7
        write(f'{{"round":{number},"phase":"train","clients":{cohort},"sent":{cohort},'
              f'"start_ms":{start_ms},"end_ms":{start_ms + cohort * 5 + 300},"jobs":[')
        for client in range(cohort):
            job_ms = start_ms + client // 64 * 320.1
            write(f'{"," * (client > 0)}{{"client":{client},"rows":{400 + client % 200},'
                  f'"host":"node-01","cores":64,"worker":"{4000 + client % 64}",'
                  f'"start_ms":{job_ms:.1f},"end_ms":{job_ms + 200 + client % 200 / 2:.1f},'
                  f'"cpu_ms":{190 + client % 200 / 2},"memory":251000000}}')
        write("]}" + ("\n" if as_text else "," * (number < ROUNDS)))
    file.write(']"'[as_text] + "}")
    file.flush()


def measure(jobs, as_text):
    with tempfile.NamedTemporaryFile("w+") as body:
        write_body(body, jobs, as_text)
        body_bytes = body.tell()
        body.seek(0)
        started = time.monotonic()
        call = subprocess.Popen([PROGRAM, "call", "/v1/run-plan", "--max-body=512Mi"],
                                stdin=body, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        reply = json.load(call.stdout)
        peak_bytes = os.wait4(call.pid, 0)[2].ru_maxrss * 1024
    assert reply["pilot"]["jobs"] == jobs, reply
    print(f"| {jobs:,} | {'Text' if as_text else 'A list'} | {body_bytes / 1e6:.0f} MB "
          f"| {peak_bytes / 1e6:.0f} MB | {peak_bytes / body_bytes:.1f} "
          f"| {time.monotonic() - started:.1f} s |", flush=True)
    return peak_bytes <= 4 * body_bytes


if __name__ == "__main__":
    print("| Jobs | Form | Body | Peak memory | Times the body | Time |\n" + "|---" * 6 + "|")
    sys.exit(not all([measure(jobs, as_text)
                      for jobs in (200_000, 2_000_000) for as_text in (True, False)]))
