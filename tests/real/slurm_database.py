"""slurmdbd and MariaDB for the private cluster, and the listings that a user would gather."""
import re
import socket
import subprocess
from pathlib import Path

from harness import ROOT
from harness.server import wait_until

FOLDER = Path.home()
SETTINGS = f"""
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePass={FOLDER}/run/munge.sock
AccountingStorageEnforce=associations,limits,qos,safe
AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:v100
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=2
MinJobAge=3600
"""
DAEMON_SETTINGS = f"""
AuthType=auth/munge
AuthInfo=socket={FOLDER}/run/munge.sock
DbdHost=localhost
SlurmUser=root
PidFile={FOLDER}/run/dbd.pid
LogFile={FOLDER}/run/dbd.log
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
"""
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start():
    """It goes after munged and before slurmctld. Only the namespace's loopback reaches it."""
    options = ["--no-defaults", f"--datadir={FOLDER}/database", "--user=root",
               "--innodb-flush-log-at-trx-commit=0"]
    subprocess.run(["mariadb-install-db", *options], check=True, **QUIET)
    subprocess.Popen(["mariadbd", *options, f"--socket={FOLDER}/run/database.sock",
                      f"--pid-file={FOLDER}/run/database.pid", "--bind-address=127.0.0.1",
                      "--skip-grant-tables"], **QUIET)
    wait_until(lambda: is_listening(3306))
    (FOLDER / "slurmdbd.conf").touch(0o600)
    (FOLDER / "slurmdbd.conf").write_text(DAEMON_SETTINGS)
    subprocess.run(["slurmdbd"], check=True)
    wait_until(lambda: is_listening(6819))
    change("add cluster uni")


def change(command):
    done = subprocess.run(["sacctmgr", "--immediate", *command.split()], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, (command, done.stdout)


def listings(user):
    """Takes the columns of the associations from the manual, so that those are checked too."""
    columns = re.search(r"format=\S+\w", (ROOT / "docs/slurm-limits.md").read_text())[0]
    commands = {"qos": ["qos"], "associations": ["assoc", columns], "user": ["user", user]}
    return {name: subprocess.check_output(["sacctmgr", "-P", "show", *words], text=True)
            for name, words in commands.items()}
