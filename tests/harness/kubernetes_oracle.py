"""
A slow scheduler for the clusters of kubernetes_samples.py. It knows no totals and no closed forms:
it only says whether one more pod may go on one node, given all the pods that are there.
"""
from .kubernetes_samples import NAMESPACES, REQUIRED


def amount(text):
    if text.endswith("Gi"):
        return int(text[:-2]) * 2**30
    return int(text[:-1]) / 1000 if text.endswith("m") else int(text)


def labels_of(item):
    return item["metadata"]["labels"]


def holds(match, labels):
    value, values = labels.get(match.get("key", match.get("scopeName"))), match.get("values", [])
    number = int(value) if value and value.isdigit() else None
    return {"In": lambda: value in values, "NotIn": lambda: value not in values,
            "Exists": lambda: value is not None, "DoesNotExist": lambda: value is None,
            "Gt": lambda: number is not None and number > int(values[0]),
            "Lt": lambda: number is not None and number < int(values[0])}[match["operator"]]()


def selects(selector, labels):
    return (selector is not None and selector.get("matchLabels", {}).items() <= labels.items()
            and all(holds(match, labels) for match in selector.get("matchExpressions", [])))


def selector_of(rule, owner):
    """With the owner's values for matchLabelKeys and mismatchLabelKeys."""
    if "labelSelector" not in rule:
        return None
    added = [{"key": key, "operator": operator, "values": [labels_of(owner)[key]]}
             for field, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn"))
             for key in rule.get(field, []) if key in labels_of(owner)]
    selector = rule["labelSelector"]
    return {**selector, "matchExpressions": selector.get("matchExpressions", []) + added}


def term_selects(term, owner, pod):
    name = pod["metadata"]["namespace"]
    if "namespaces" in term or "namespaceSelector" in term:
        labels = {"kubernetes.io/metadata.name": name, **NAMESPACES[name]}
        in_scope = (name in term.get("namespaces", [])
                    or selects(term.get("namespaceSelector"), labels))
    else:
        in_scope = name == owner["metadata"]["namespace"]
    return in_scope and selects(selector_of(term, owner), labels_of(pod))


def required(pod, kind):
    return pod["spec"].get("affinity", {}).get(kind, {}).get(REQUIRED, [])


def stated(pod, kind, resource):
    text = pod["spec"]["containers"][0]["resources"].get(kind, {}).get(resource)
    return None if text is None else amount(text)


def ports_clash(a, b):
    addresses = {port.get("hostIP", "0.0.0.0") for port in (a, b)}
    return (a["hostPort"] == b["hostPort"] and a.get("protocol", "TCP") == b.get("protocol", "TCP")
            and (len(addresses) == 1 or "0.0.0.0" in addresses))


def together(node, other, key):
    return key in labels_of(node) and labels_of(node)[key] == labels_of(other).get(key)


class Scheduler:
    def __init__(self, cluster):
        self.nodes = {node["metadata"]["name"]: node for node in cluster["nodes"]["items"]}
        self.quotas = cluster["quotas"]["items"]
        self.pod = cluster["pod"]
        self.spec = self.pod["spec"]
        self.placed = [(pod, self.nodes[pod["spec"]["nodeName"]])
                       for pod in cluster["pods"]["items"] if pod["status"]["phase"] == "Running"]
        self.clients = 0

    def place(self, name):
        self.placed.append((self.pod, self.nodes[name]))
        self.clients += 1

    def open_nodes(self):
        filters = (self.has_room, self.suits, self.tolerates, self.has_ports, self.is_attracted,
                   self.is_not_repelled, self.keeps_spreads)
        if not all(map(self.admits, self.quotas)):
            return []
        return [name for name, node in self.nodes.items() if all(test(node) for test in filters)]

    def admits(self, quota):
        terms = required(self.pod, "podAffinity") + required(self.pod, "podAntiAffinity")
        scopes = {"Terminating" if "activeDeadlineSeconds" in self.spec else "NotTerminating": "",
                  "NotBestEffort": "", "PriorityClass": self.spec.get("priorityClassName")}
        if any("namespaces" in term or "namespaceSelector" in term for term in terms):
            scopes["CrossNamespacePodAffinity"] = ""
        if not (quota["metadata"]["namespace"] == self.pod["metadata"]["namespace"]
                and set(quota["spec"].get("scopes", [])) <= set(scopes)
                and selects(quota["spec"].get("scopeSelector", {}), scopes)):
            return True
        (entry, hard), = quota["status"]["hard"].items()
        kind, _, resource = entry.rpartition(".")
        charge = 1 if entry == "pods" else stated(self.pod, kind or "requests", resource)
        used = amount(quota["status"]["used"][entry])
        return charge is not None and used + (self.clients + 1) * charge <= amount(hard)

    def pods_on(self, node):
        return [pod for pod, host in self.placed if host is node]

    def has_room(self, node):
        pods = [self.pod, *self.pods_on(node)]
        return all(sum(stated(pod, "requests", name) or 0 for pod in pods)
                   <= amount(node["status"]["allocatable"][name]) for name in ("cpu", "memory"))

    def suits(self, node):
        affinity = required(self.pod, "nodeAffinity")
        fields = {"metadata.name": node["metadata"]["name"]}
        return self.spec.get("nodeSelector", {}).items() <= labels_of(node).items() and (
            not affinity or any(
                term and selects(term, labels_of(node))
                and all(holds(match, fields) for match in term.get("matchFields", []))
                for term in affinity["nodeSelectorTerms"]))

    def tolerates(self, node):
        return not node["spec"]["taints"] or "tolerations" in self.spec

    def has_ports(self, node):
        return not any(ports_clash(own, held) for own in self.spec["containers"][0].get("ports", [])
                       for pod in self.pods_on(node)
                       for held in pod["spec"]["containers"][0].get("ports", []))

    def is_attracted(self, node):
        terms = required(self.pod, "podAffinity")
        keys = [term["topologyKey"] for term in terms]

        def selected(pod):
            return all(term_selects(term, self.pod, pod) for term in terms)

        hosts = [host for pod, host in self.placed
                 if selected(pod) and any(key in labels_of(host) for key in keys)]
        if not hosts and selected(self.pod):
            return all(key in labels_of(node) for key in keys)
        return all(any(together(node, host, key) for host in hosts) for key in keys)

    def is_not_repelled(self, node):
        return not any(together(node, host, term["topologyKey"])
                       and term_selects(term, owner, other) for pod, host in self.placed
                       for owner, other in ((self.pod, pod), (pod, self.pod))
                       for term in required(owner, "podAntiAffinity"))

    def keeps_spreads(self, node):
        spreads = [spread for spread in self.spec.get("topologySpreadConstraints", [])
                   if spread["whenUnsatisfiable"] == "DoNotSchedule"]
        labelled = [other for other in self.nodes.values()
                    if all(spread["topologyKey"] in labels_of(other) for spread in spreads)]
        return node in labelled and all(self.keeps(spread, node, labelled) for spread in spreads)

    def keeps(self, spread, node, labelled):
        key, selector = spread["topologyKey"], selector_of(spread, self.pod)
        counts = {}
        for other in labelled:
            if ((spread.get("nodeAffinityPolicy") == "Ignore" or self.suits(other))
                    and (spread.get("nodeTaintsPolicy") != "Honor" or self.tolerates(other))):
                counts[labels_of(other)[key]] = counts.get(labels_of(other)[key], 0) + sum(
                    any(selector.values()) and selects(selector, labels_of(pod))
                    and pod["metadata"]["namespace"] == self.pod["metadata"]["namespace"]
                    and "deletionTimestamp" not in pod["metadata"] for pod in self.pods_on(other))
        emptiest = min(counts.values()) if len(counts) >= spread.get("minDomains", 1) else 0
        ahead = counts[labels_of(node)[key]] + selects(selector, labels_of(self.pod)) - emptiest
        return ahead <= spread["maxSkew"]


def place_all(cluster, choose):
    """Places clients on the node that choose(names) picks until none fits, and counts them."""
    scheduler = Scheduler(cluster)
    while names := scheduler.open_nodes():
        scheduler.place(choose(names))
    return scheduler.clients
