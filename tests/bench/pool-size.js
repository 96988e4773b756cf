// The small pool-size sum, as a Node service would do it.
const http = require("node:http");

const units = (amount) => Math.trunc(amount * 10000);

function planNode({ name, count = 1, num_cpus = 0, num_gpus = 0 }, client) {
  const byCpus = Math.floor(units(num_cpus) / units(client.num_cpus));
  const byGpus = client.num_gpus ? num_gpus * Math.floor(10000 / units(client.num_gpus)) : Infinity;
  const clients = Math.min(byCpus, byGpus);
  const idle = {
    num_cpus: num_cpus - clients * client.num_cpus,
    num_gpus: num_gpus - clients * client.num_gpus,
  };
  return { name, count, clients, limited_by: byCpus <= byGpus ? "num_cpus" : "num_gpus", idle };
}

function answer(body) {
  const request = JSON.parse(body);
  const client = { num_cpus: 1, num_gpus: 0, ...request.client };
  const nodes = request.nodes.map((node) => planNode(node, client));
  const pool_size = nodes.reduce((total, node) => total + node.count * node.clients, 0);
  return JSON.stringify({ pool_size, client, nodes, warnings: [] });
}

http
  .createServer((request, response) => {
    let body = "";
    request.on("data", (chunk) => (body += chunk));
    request.on("end", () => {
      response.setHeader("Content-Type", "application/json");
      response.end(answer(body));
    });
  })
  .listen(Number(process.argv[2]), "127.0.0.1");
