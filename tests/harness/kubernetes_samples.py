"""
Seeded clusters, each with running pods, quotas and a client's pod that has random rules.

Each is valid for a real API server, so tests/real/kubernetes runs the same ones on its scheduler.
"""
import random

HOST, ZONE, REGION, RACK = "kubernetes.io/hostname", "zone", "region", "rack"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
ADDRESSES = ["0.0.0.0", "192.0.2.1", "192.0.2.2"]
NAMESPACES = {"mine": {"team": "ml"}, "ours": {"team": "ml"}, "theirs": {"team": "web"}}


class Sampler(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def some(self, *members):
        """An object with each (probability, key, make) that its draw picks."""
        return {key: make() for probability, key, make in members if self.chance(probability)}

    def few(self, make):
        return [make() for _ in range(self.choice([1, 1, 1, 2]))]

    def node(self, index):
        zone = self.randrange(3)
        labels = self.some((0.9, ZONE, lambda: f"z{zone}"), (0.9, REGION, lambda: f"r{zone // 2}"),
                           (0.9, RACK, lambda: f"k{self.randrange(3)}"),
                           (0.8, "gen", lambda: self.choice(["4", "9", "10", "new"])))
        amounts = {"cpu": str(self.randint(1, 5)), "memory": "8Gi", "pods": "20"}
        taints = [{"key": "busy", "effect": "NoSchedule"}] if self.chance(0.15) else []
        return {"apiVersion": "v1", "kind": "Node", "spec": {"taints": taints},
                "metadata": {"name": f"n{index}", "labels": {HOST: f"n{index}", **labels}},
                "status": {"allocatable": amounts, "capacity": amounts}}

    def labels(self):
        return self.some((0.9, "app", lambda: self.choice(["fl", "fl", "db"])),
                         (0.6, "hash", lambda: self.choice("ab")))

    def match(self, key, values, operators=("In", "NotIn", "Exists", "DoesNotExist")):
        operator = self.choice(operators)
        if operator in ("Gt", "Lt"):
            return {"key": key, "operator": operator, "values": [self.choice(["4", "9"])]}
        listed = {"values": self.sample(values, self.randint(1, 2))} if "In" in operator else {}
        return {"key": key, "operator": operator, **listed}

    def selector(self):
        if self.chance(0.65):
            return {"matchLabels": {"app": self.choice(["fl", "fl", "fl", "db"])}}
        return self.some((0.8, "matchExpressions", lambda: [self.match("app", ["fl", "db", "x"])]))

    def topology_key(self):
        return self.choice([HOST, HOST, ZONE, ZONE, REGION, RACK])

    def pod_term(self):
        namespaces = [{}, {"matchLabels": {"team": "ml"}}, {"matchExpressions": [
            self.match("kubernetes.io/metadata.name", list(NAMESPACES))]}]
        term = self.some((0.95, "labelSelector", self.selector),
                         (0.15, "namespaces", lambda: self.sample(list(NAMESPACES), 2)),
                         (0.2, "namespaceSelector", lambda: self.choice(namespaces)))
        if "labelSelector" in term and self.chance(0.2):
            term[self.choice(["matchLabelKeys", "mismatchLabelKeys"])] = ["hash"]
        return {"topologyKey": self.topology_key(), **term}

    def node_term(self):
        gen = self.match("gen", ["4", "9", "new"], ("In", "NotIn", "Exists", "Gt", "Lt"))
        name = {"key": "metadata.name", "operator": self.choice(["In", "NotIn", "NotIn"]),
                "values": [f"n{self.randrange(4)}"]}
        return self.some((0.7, "matchExpressions", lambda: [gen]),
                         (0.3, "matchExpressions", lambda: [gen, self.match(ZONE, ["z0", "z1"])]),
                         (0.3, "matchFields", lambda: [name]))

    def spread(self, key):
        spread = {"topologyKey": key, "maxSkew": self.choice([1, 1, 2, 3]),
                  "labelSelector": self.selector(), "whenUnsatisfiable": "DoNotSchedule",
                  **self.some((0.3, "nodeAffinityPolicy", lambda: self.choice(["Honor", "Ignore"])),
                              (0.4, "nodeTaintsPolicy", lambda: self.choice(["Honor", "Ignore"])),
                              (0.2, "matchLabelKeys", lambda: ["hash"]))}
        if self.chance(0.1):
            return {**spread, "whenUnsatisfiable": "ScheduleAnyway"}
        return {**spread, **self.some((0.2, "minDomains", lambda: self.randint(2, 4)))}

    def port(self):
        return {"containerPort": 80, "hostPort": self.choice([80, 80, 81]),
                **self.some((0.3, "protocol", lambda: self.choice(["TCP", "UDP"])),
                            (0.5, "hostIP", lambda: self.choice(ADDRESSES)))}

    def pod(self, name, namespace, resources, port_chance):
        container = {"name": "c", "image": "x", "resources": resources,
                     **self.some((port_chance, "ports", lambda: [self.port()]))}
        return {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [container]},
                "metadata": {"name": name, "namespace": namespace, "labels": self.labels()}}

    def running_pod(self, index, node_count):
        pod = self.pod(f"p{index}", self.choice(["mine", "mine", "ours", "theirs"]),
                       {"requests": {"cpu": self.choice(["0", "250m", "1"])}}, 0.4)
        pod["spec"]["nodeName"] = f"n{self.randrange(node_count)}"
        if self.chance(0.15):
            term = self.pod_term()
            for merged_already in ("matchLabelKeys", "mismatchLabelKeys"):
                term.pop(merged_already, None)
            pod["spec"]["affinity"] = {"podAntiAffinity": {REQUIRED: [term]}}
        if self.chance(0.15):
            pod["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
        return {**pod, "status": {"phase": "Succeeded" if self.chance(0.1) else "Running"}}

    def client(self):
        resources = {"requests": {"cpu": "1", **self.some((0.8, "memory", lambda: "1Gi"))},
                     **self.some((0.7, "limits", lambda: {"cpu": "2"}))}
        pod = self.pod("client", "mine", resources, 0.15)
        keys = self.sample([HOST, ZONE, REGION, RACK], self.choice([1, 1, 1, 2]))
        pod["spec"].update(self.some(
            (0.5, "topologySpreadConstraints", lambda: [self.spread(key) for key in keys]),
            (0.2, "tolerations", lambda: [{"key": "busy", "operator": "Exists"}]),
            (0.1, "nodeSelector", lambda: {REGION: "r0"}),
            (0.2, "activeDeadlineSeconds", lambda: 600),
            (0.3, "priorityClassName", lambda: self.choice(["low", "high"]))))
        pod["spec"]["affinity"] = self.some(
            (0.25, "nodeAffinity", lambda: {
                REQUIRED: {"nodeSelectorTerms": self.few(self.node_term)}}),
            (0.2, "podAffinity", lambda: {REQUIRED: self.few(self.pod_term)}),
            (0.4, "podAntiAffinity", lambda: {REQUIRED: self.few(self.pod_term)}))
        return pod

    def quota(self, index):
        entry, amount = self.choice([("pods", "4"), ("cpu", "3500m"), ("requests.cpu", "6"),
                                     ("limits.cpu", "7"), ("requests.memory", "5Gi")])
        spec = {"hard": {entry: amount}}
        if self.chance(0.3):
            spec["scopes"] = [self.choice(["Terminating", "NotTerminating", "NotBestEffort",
                                           "CrossNamespacePodAffinity"])]
        elif self.chance(0.4):
            match = self.match("PriorityClass", ["low", "high"])
            spec["scopeSelector"] = {"matchExpressions": [{"scopeName": match.pop("key"), **match}]}
        used = {entry: "1Gi" if "memory" in entry else self.choice("012")}
        return {"apiVersion": "v1", "kind": "ResourceQuota", "spec": spec,
                "metadata": {"name": f"q{index}",
                             "namespace": self.choice(["mine", "mine", "ours"])},
                "status": {"hard": spec["hard"], "used": used}}


def sample_cluster(seed):
    """The `kubernetes` member of a request."""
    sampler = Sampler(seed)
    node_count = sampler.randint(3, 7)
    listings = {
        "nodes": [sampler.node(index) for index in range(node_count)],
        "pods": [sampler.running_pod(index, node_count) for index in range(sampler.randrange(7))],
        "quotas": [sampler.quota(index) for index in range(sampler.choice([0, 0, 0, 1, 2]))],
        "namespaces": [{"apiVersion": "v1", "kind": "Namespace", "metadata": {
            "name": name, "labels": {"kubernetes.io/metadata.name": name, **labels}}}
            for name, labels in NAMESPACES.items()],
    }
    return {**{key: {"items": items} for key, items in listings.items()}, "pod": sampler.client()}
