"""Sets of limits for slurm_limits.py, on the nodes of tests/cases/slurm/slurm.conf.

A set is sacctmgr's commands, and the options of the partitions `cpu` and `gpu`. Before them come
the accounts `school` and its child `lab`, and the user in `lab` with the QOS `a` and `b`.
"""
import random

USER = "nobody"
MINE = f"modify user {USER} set"

SETS = {
    "time": ([f"{MINE} MaxWall=30", "modify qos a set MaxWall=20", "modify qos b set MaxWall=600"],
             "MaxTime=120", ""),
    "each job": (["modify qos a set MaxTRES=cpu=25,mem=40G,gres/gpu=3,node=2",
                  "modify qos b set MaxTRESPerNode=cpu=7,mem=30G,gres/gpu=1"], "", ""),
    "each user": (["modify qos a set MaxTRESPerUser=cpu=15,gres/gpu:a100=1,gres/gpu:v100=2",
                   "modify qos b set MaxTRESPerUser=node=1 MaxJobsPerUser=3"], "", ""),
    "the accounts above": (["modify account school set GrpTRES=cpu=12,gres/gpu=2 GrpJobs=3",
                            "modify account lab set GrpTRES=cpu=100",
                            "modify qos b set GrpTRES=cpu=20"], "", ""),
    "a partition's QOS": (["modify qos part set MaxTRES=cpu=10 MaxWall=25 MaxJobsPerUser=2",
                           "modify qos a set MaxTRES=cpu=4,mem=20G",
                           "modify qos b set MaxTRES=cpu=30 Flags=OverPartQOS"],
                          "QOS=part", "QOS=part"),
    "submitted jobs": (["modify qos a set MaxSubmitJobsPerUser=3", f"{MINE} MaxSubmitJobs=5",
                        "modify qos b set MaxSubmitJobsPerAccount=4"], "", ""),
    "allowed QOS": (["modify qos b set MaxTRESPerUser=gres/gpu=2"], "DenyQos=a", "AllowQos=b"),
    "allowed accounts": (["add account other", f"add user {USER} account=other qos=a",
                          f"{MINE} MaxTRES=cpu=9 where account=other"],
                         "DenyAccounts=lab", "AllowAccounts=school,other"),
    "least sizes": (["modify qos a set MinTRES=cpu=30,mem=50G",
                     "modify qos b set MinTRES=gres/gpu=6"], "", ""),
    "lifted limits": (["modify qos b set Flags=PartitionTimeLimit,PartitionMaxNodes MaxWall=900"],
                      "MaxTime=10 MaxNodes=1", "MaxTime=10 MaxNodes=1"),
    "whole nodes": (["modify qos a set MaxTRESPerUser=cpu=64,gres/gpu=4",
                     "modify qos b set MaxTRES=cpu=40"],
                    "OverSubscribe=EXCLUSIVE", "OverSubscribe=EXCLUSIVE"),
    "minutes and billing": (["modify qos a set MaxTRESMins=cpu=700,gres/gpu=60 UsageFactor=2",
                             "modify qos b set MaxTRES=billing=11 GrpTRESRunMins=cpu=100000"],
                            "", ""),
}


def drawn(seed):
    """A few limits at each level, so that they overlap in ways that nobody has thought of."""
    draws = random.Random(seed)

    def tres():
        amounts = {"cpu": draws.randint(4, 70), "mem": f"{draws.randint(12, 150)}G",
                   "gres/gpu": draws.randint(1, 7), "node": draws.randint(1, 3),
                   "gres/gpu:a100": draws.randint(0, 3)}
        return ",".join(f"{name}={amounts[name]}" for name in draws.sample(sorted(amounts), 2))

    def limits(*names):
        return " ".join(f"{name}={tres() if 'TRES' in name else draws.randint(2, 7)}"
                        for name in draws.sample(names, 2)) + \
            draws.choice(["", f" MaxWall={draws.randint(20, 200)}"])

    shared = "MaxTRES", "GrpTRES", "GrpJobs", "GrpSubmitJobs"
    of_qos = (*shared, "MaxTRESPerUser", "MaxTRESPerAccount", "MaxJobsPerUser", "MaxJobsPerAccount",
              "MaxSubmitJobsPerUser", "MaxSubmitJobsPerAccount")
    commands = [f"modify qos {name} set {limits(*of_qos)}" for name in ("a", "b", "part")]
    commands += [f"modify {owner} set {limits(*shared, 'MaxJobs', 'MaxSubmitJobs')}"
                 for owner in ("account school", "account lab", f"user {USER}")]
    commands += draws.choice([[], ["modify qos b set Flags=OverPartQOS"]])
    return commands, draws.choice(["", "QOS=part"]), draws.choice(["", "QOS=part"])
