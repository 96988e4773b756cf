import time
from pathlib import Path

from flwr.client import NumPyClient
from flwr.clientapp import ClientApp


class Client(NumPyClient):
    def __init__(self, config):
        self.config = config

    def fit(self, parameters, config):
        if self.config["broken"]:
            raise ValueError("this client has no data")
        time.sleep(self.config["job-ms"] / 1000)
        return [parameters[0] + int(Path("step.txt").read_text())], 100, {}

    def evaluate(self, parameters, config):
        time.sleep(self.config["job-ms"] / 4000)
        return 0.0, 100, {}


def client_fn(context):
    return Client(context.run_config).to_client()


app = ClientApp(client_fn=client_fn)
