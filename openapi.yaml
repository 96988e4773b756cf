openapi: 3.1.0
info:
  title: fedplan
  version: 0.3.0
  summary: Plans federated-learning and parameter-server runs.
  description: |
    - A body is read as JSON whatever its Content-Type. A leading byte-order mark is fine.
    - `100`, `100.0` and `1e2` are the same count, and counts go up to 2^53-1.
    - `null` is the same as leaving a field out, but a `null` cluster or topology is refused.
    - Names of schemes, types and strategies match in any letter case, and with `-` or `_`.
    - An unknown or repeated field is refused. A field that the chosen scheme or type does not use
      earns the warning `ignored_field`. docs/warnings.md lists each warning and note.
    - The same request gives the same bytes, unless it asks about this machine or /stats.
    - A route that takes no body refuses one that holds anything.
    - Each GET also answers HEAD, and each path answers OPTIONS.
servers:
  - url: .
security: [{}, {token: []}]
paths:
  /v1/pool-size:
    post:
      operationId: poolSize
      summary: How many virtual clients can run at once
      description: |
        The cluster is one of `nodes`, `ray`, `kubernetes`, `slurm` and `kuberay`, or else the machine that fedplan runs
        on. A pool of 0 is a 422 `pool_empty`, and a memory whose unit was left off a 422 `ambiguous_unit`.
      parameters:
        - $ref: '#/components/parameters/CsvFormat'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/PoolRequest'}
            examples:
              nodes:
                value:
                  nodes:
                  - {name: gpu, count: 2, num_cpus: 16, num_gpus: 2, memory: 64Gi, gpu_memory: 24564 MiB}
                  client: {num_cpus: 1, num_gpus: 0.25, memory: 3.5Gi, gpu_memory: 3900Mi}
                  reserve: {memory: 8Gi}
      responses:
        '200':
          description: The plan.
          headers: {Fedplan-Warnings: {$ref: '#/components/headers/Warnings'}, Fedplan-Notes: {$ref: '#/components/headers/Notes'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/PoolPlan'}
              examples:
                nodes:
                  value:
                    pool_size: 16
                    cluster: nodes
                    client: {num_cpus: 1, num_gpus: 0.25, memory: 3758096384, gpu_memory: 4089446400}
                    nodes:
                    - name: gpu
                      count: 2
                      clients: 8
                      limited_by: num_gpus
                      idle: {num_cpus: 8, num_gpus: 0, memory: 30064771072, gpu_memory: 18798870528}
                      gpu_places: [4, 4]
                      gpu_clients: [4, 4]
                    warnings: []
                    notes: []
            text/csv:
              schema:
                type: string
                description: "`name,count,clients,limited_by,excluded`"
        default: {$ref: '#/components/responses/Problem'}
  /v1/flower-settings:
    post:
      operationId: flowerSettings
      summary: The settings for the largest pool that Flower can run safely
      description: |
        Flower creates exactly `pool_size` actors, Ray can place them all, and nothing runs out of memory
        however Ray packs them. If no settings do that, it is a 422 with the code `no_safe_settings`.
      parameters:
        - {name: format, in: query, schema: {enum: [json, text], default: json}}
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/FlowerRequest'}
            examples:
              one-machine:
                value:
                  clients: 100
                  nodes:
                  - {num_cpus: 16, num_gpus: 2, memory: 64Gi, gpu_memory: 24564Mi}
                  reserve: {memory: 8Gi, gpu_memory: 2500Mi}
                  client: {memory: 3.5Gi, gpu_memory: 3900Mi}
      responses:
        '200':
          description: The plan.
          headers: {Fedplan-Warnings: {$ref: '#/components/headers/Warnings'}, Fedplan-Notes: {$ref: '#/components/headers/Notes'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/FlowerSettings'}
              examples:
                one-machine:
                  value:
                    pool_size: 10
                    num_cpus: 1
                    num_gpus: 0.1999
                    federation_config: num-supernodes=100 client-resources-num-cpus=1 client-resources-num-gpus=0.1999
                    capacity: 10
                    at_once: 10
                    driver_cpus: 16
                    ray_cpus: 16
                    workload:
                      clients: 100
                      clients_per_round: 100
                      client: {memory: 3758096384, gpu_memory: 4089446400}
                      sources: {clients: typed, clients_per_round: default, client/memory: typed, client/gpu_memory: typed}
                    cluster: nodes
                    client: {num_cpus: 1, num_gpus: 0, memory: 3758096384, gpu_memory: 4089446400}
                    nodes:
                    - count: 1
                      clients: 10
                      limited_by: gpu_memory
                      idle: {num_cpus: 6, num_gpus: 2, memory: 22548578304, gpu_memory: 5377097728}
                      gpu_places: [5, 5]
                      gpu_clients: [5, 5]
                    warnings: []
                    notes: []
            text/plain:
              schema: {type: string, description: "`federation_config` alone."}
        default: {$ref: '#/components/responses/Problem'}
  /v1/topology:
    post:
      operationId: describeTopology
      summary: A machine's processors, memory and GPUs
      description: |
        A topology that cannot be loaded is a 422 with the code `bad_topology`.
      parameters:
        - $ref: '#/components/parameters/JsonFormat'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/TopologyRequest'}
            examples:
              synthetic:
                value:
                  topology: {synthetic: 'pack:2 numa:1 core:4 pu:2'}
      responses:
        '200':
          description: The machine.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Topology'}
              examples:
                synthetic:
                  value:
                    packages: 2
                    numa_nodes: 2
                    cores: 8
                    pus: 16
                    gpus: 0
                    gpu_devices: []
                    node: {num_cpus: 16, num_gpus: 0}
                    warnings: []
                    notes: []
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: describeThisMachine
      summary: This machine, within its affinity, cpuset, CPU quota and memory limit
      parameters:
        - $ref: '#/components/parameters/JsonFormat'
        - $ref: '#/components/parameters/Strict'
      responses:
        '200':
          description: The machine.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Topology'}
        default: {$ref: '#/components/responses/Problem'}
  /v1/cpu-pinning:
    post:
      operationId: cpuPinning
      summary: Whole cores, and the nearest GPU, for each worker
      description: |
      parameters:
        - $ref: '#/components/parameters/CsvFormat'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/CpuPinningRequest'}
            examples:
              two-sockets:
                value:
                  workers: 2
                  topology: {synthetic: 'pack:2 numa:1 core:4 pu:2'}
      responses:
        '200':
          description: The plan.
          headers: {Fedplan-Warnings: {$ref: '#/components/headers/Warnings'}, Fedplan-Notes: {$ref: '#/components/headers/Notes'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/CpuPinning'}
              examples:
                two-sockets:
                  value:
                    workers:
                    - cpus: 0-7
                      numa_nodes: [0]
                      gpu: null
                    - cpus: 8-15
                      numa_nodes: [1]
                      gpu: null
                    cores_per_worker: 4
                    idle_cores: 0
                    warnings: []
                    notes: []
            text/csv:
              schema:
                type: string
                description: "`worker,cpus,numa_nodes,gpu`"
        default: {$ref: '#/components/responses/Problem'}
  /v1/delay-schedule:
    post:
      operationId: delaySchedule
      summary: A delay for each client
      description: |
        Drawn delays are rounded to 0.001 ms, and a client's draw does not change when `clients` grows.
      parameters:
        - $ref: '#/components/parameters/CsvFormat'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/DelayScheduleRequest'}
            examples:
              groups:
                value:
                  clients: 4
                  type: delay-groups
                  groups:
                  - {fraction: 0.75, delay_ms: 0}
                  - {fraction: 0.25, delay_ms: 500}
              lognormal:
                value:
                  {clients: 4, type: lognormal, median_ms: 200, sigma: 1, seed: 7}
      responses:
        '200':
          description: The plan.
          headers: {Fedplan-Warnings: {$ref: '#/components/headers/Warnings'}, Fedplan-Notes: {$ref: '#/components/headers/Notes'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DelaySchedule'}
              examples:
                groups:
                  value:
                    clients: 4
                    type: delay-groups
                    seed: 0
                    delays_ms: [0, 0, 0, 500]
                    groups:
                    - {clients: 3, delay_ms: 0}
                    - {clients: 1, delay_ms: 500}
                    summary: {min_ms: 0, mean_ms: 125, p50_ms: 0, p95_ms: 500, max_ms: 500}
                    warnings: []
                    notes: []
                lognormal:
                  value:
                    clients: 4
                    type: lognormal
                    seed: 7
                    delays_ms: [376.551, 266.161, 2252.464, 111.145]
                    groups: []
                    summary: {min_ms: 111.145, mean_ms: 751.58025, p50_ms: 266.161, p95_ms: 2252.464, max_ms: 2252.464}
                    warnings: []
                    notes: []
            text/csv:
              schema:
                type: string
                description: "`client,delay_ms`"
        default: {$ref: '#/components/responses/Problem'}
  /v1/partition-balance:
    post:
      operationId: partitionBalance
      summary: Even out data that must stay on its workers
      description: |
        Give `rows` or `ranges`.
      parameters:
        - $ref: '#/components/parameters/CsvFormat'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/BalanceRequest'}
            examples:
              average:
                value:
                  rows: [2, 6]
                  scheme: balance-to-avg
                  indices: true
                  batch_size: 2
      responses:
        '200':
          description: The plan.
          headers: {Fedplan-Warnings: {$ref: '#/components/headers/Warnings'}, Fedplan-Notes: {$ref: '#/components/headers/Notes'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/BalancePlan'}
              examples:
                average:
                  value:
                    scheme: balance-to-avg
                    seed: 0
                    workers: 2
                    before: {min_rows: 2, avg_rows: 4, max_rows: 6}
                    after: {min_rows: 4, avg_rows: 4, max_rows: 4}
                    rows_added: 2
                    rows_dropped: 2
                    partitions:
                    - rows_before: 2
                      rows_after: 4
                      weight: 0.5
                      batch_size: 2
                      batches_per_epoch: 2
                      indices: [0, 1, 0, 0]
                    - rows_before: 6
                      rows_after: 4
                      weight: 1.5
                      batch_size: 2
                      batches_per_epoch: 2
                      indices: [4, 1, 5, 2]
                    warnings: []
                    notes: []
            text/csv:
              schema:
                type: string
                description: "`worker,rows_before,rows_after,weight,batch_size,batches_per_epoch`; with `indices`, `worker,index`"
        default: {$ref: '#/components/responses/Problem'}
  /v1/partition-split:
    post:
      operationId: partitionSplit
      summary: Divide one data set among clients
      description: |
        Give one of `rows`, `class_counts` and `labels`. Every row goes to exactly one client.
      parameters:
        - $ref: '#/components/parameters/CsvFormat'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/SplitRequest'}
            examples:
              dirichlet:
                value:
                  clients: 3
                  scheme: dirichlet
                  alpha: 0.5
                  class_counts: {cat: 6, dog: 6}
                  indices: true
      responses:
        '200':
          description: The plan.
          headers: {Fedplan-Warnings: {$ref: '#/components/headers/Warnings'}, Fedplan-Notes: {$ref: '#/components/headers/Notes'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SplitPlan'}
              examples:
                dirichlet:
                  value:
                    scheme: dirichlet
                    seed: 0
                    rows: [6, 3, 3]
                    classes: [cat, dog]
                    label_counts:
                    - [5, 1]
                    - [0, 3]
                    - [1, 2]
                    indices:
                    - [4, 5, 10, 2, 3, 0]
                    - [9, 6, 11]
                    - [8, 7, 1]
                    rows_moved: 0
                    skew: {hellinger: 0.305923693514, gini: 0.166666666667}
                    warnings: []
                    notes: []
            text/csv:
              schema:
                type: string
                description: "`client,rows` and a column for each class; with `indices`, `client,index`"
        default: {$ref: '#/components/responses/Problem'}
  /v1/allocation-plan:
    post:
      operationId: allocationPlan
      summary: Spread ranges of iterations over cores
      description: |
      parameters:
        - $ref: '#/components/parameters/CsvFormat'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/AllocationRequest'}
            examples:
              shares:
                value:
                  cores: 3
                  groups:
                  - id: a
                    iterations: 100
                    shares: [0.2, 0.5, 0.1]
      responses:
        '200':
          description: The plan.
          headers: {Fedplan-Warnings: {$ref: '#/components/headers/Warnings'}, Fedplan-Notes: {$ref: '#/components/headers/Notes'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/AllocationPlan'}
              examples:
                shares:
                  value:
                    strategy: descending-share
                    groups:
                    - id: a
                      ranges:
                      - {core: 1, begin: 0, end: 50}
                      - {core: 0, begin: 50, end: 70}
                      - {core: 2, begin: 70, end: 80}
                      - {core: 0, begin: 80, end: 87}
                      - {core: 1, begin: 87, end: 94}
                      - {core: 2, begin: 94, end: 100}
                    cores:
                    - {core: 0, iterations: 27}
                    - {core: 1, iterations: 57}
                    - {core: 2, iterations: 16}
                    warnings: []
                    notes:
                    - code: shares_incomplete
                      message: >-
                        These shares add up to 0.8, so the other iterations are dealt out regardless of them. Make them
                        add up to 1, or use the strategy "proportional", which scales them.
                      pointer: /groups/0/shares
            text/csv:
              schema:
                type: string
                description: "`group,core,begin,end`"
        default: {$ref: '#/components/responses/Problem'}
  /v1/client-schedule:
    post:
      operationId: clientSchedule
      summary: Assign whole clients to workers so that the last finishes soonest
      description: |
        A later release may find a better schedule.
      parameters:
        - $ref: '#/components/parameters/CsvFormat'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ScheduleRequest'}
            examples:
              small:
                value:
                  costs: [3, 3, 2, 2, 2]
                  workers: 2
      responses:
        '200':
          description: The plan.
          headers: {Fedplan-Warnings: {$ref: '#/components/headers/Warnings'}, Fedplan-Notes: {$ref: '#/components/headers/Notes'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Schedule'}
              examples:
                small:
                  value:
                    makespan: 6
                    lower_bound: 6
                    optimal: true
                    fifo_makespan: 7
                    loads: [6, 6]
                    assignment: [1, 1, 0, 0, 0]
                    seed: 0
                    warnings: []
                    notes: []
            text/csv:
              schema:
                type: string
                description: "`client,worker`"
        default: {$ref: '#/components/responses/Problem'}
  /v1/run-plan:
    post:
      operationId: runPlan
      summary: Forecast a whole run
      description: |
        Give `workers`, `pool` or `flower`; `rows`, `split` or `clients`; and `cost`. A `pilot` stands in for any of
        them. All trials together may have 50,000,000 jobs.
      parameters:
        - {name: format, in: query, schema: {enum: [json, csv, text], default: json},
           description: "`csv` is a table, and `text` a few lines for a person."}
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RunRequest'}
            examples:
              sync:
                value:
                  workers: 2
                  rows: [100, 200, 300, 400]
                  cost: {overhead_ms: 50, per_row_ms: 2}
                  training: {mode: sync, rounds: 10, clients_per_round: 3}
      responses:
        '200':
          description: The plan.
          headers: {Fedplan-Warnings: {$ref: '#/components/headers/Warnings'}, Fedplan-Notes: {$ref: '#/components/headers/Notes'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/RunPlan'}
              examples:
                sync:
                  value:
                    wall_clock:
                      total_ms: {p05: 10400, p50: 11000, p95: 11600}
                      round_ms: {p05: 900, p50: 1100, p95: 1300}
                      utilization: 0.74848045
                    device_clock:
                      total_ms: {p05: 7500, p50: 8100, p95: 8500}
                      round_ms: {p05: 650, p50: 850, p95: 850}
                      dropped_fraction: 0
                    scaling:
                    - {workers: 1, total_ms: 16500}
                    - {workers: 2, total_ms: 11000}
                    - {workers: 3, total_ms: 8100}
                    - {workers: 4, total_ms: 8100}
                    workers: 2
                    clients: 4
                    cost: {overhead_ms: 50, per_row_ms: 2}
                    delays: {min_ms: 0, mean_ms: 0, p50_ms: 0, p95_ms: 0, max_ms: 0}
                    trials: 200
                    jobs: 6000
                    seed: 0
                    workload:
                      clients: 4
                      clients_per_round: 3
                      evaluate_per_round: 0
                      total_rows: 1000
                      sources: {clients: typed, clients_per_round: typed, evaluate_per_round: default, total_rows: typed}
                    warnings: []
                    notes: []
            text/csv:
              schema:
                type: string
                description: "`workers,total_ms`; with `events`, the members of an event"
            text/plain:
              schema: {type: string}
        default: {$ref: '#/components/responses/Problem'}
  /v1/run-progress:
    post:
      operationId: runProgress
      summary: How far a run has come, from its trace so far
      description: As `/stats/forecast`, with nothing stored.
      parameters:
        - {name: format, in: query, schema: {enum: [json], default: json}}
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ProgressRequest'}
            examples:
              started:
                value: {rounds: 10, trace: [{round: 1, phase: train, start_ms: 0, end_ms: 9000}]}
      responses:
        '200':
          description: As of the end of the trace's last phase.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Progress'}
              examples:
                started:
                  value: {rounds: 10, rounds_done: 1, elapsed_ms: 9000, remaining_ms: null, jobs_sent: 0, jobs_missing: 0, jobs_failed: 0, warm_rounds: 0, round_ms: null, enough: false, warnings: [], notes: []}
        default: {$ref: '#/components/responses/Problem'}
  /v1/cluster-plan:
    post:
      operationId: clusterPlan
      summary: Choose the cluster, and write its script
      description: |
        The offer is `machines` or `slurm`. If no choice meets the deadline, or no partition is long enough, it is a
        422 with the code `deadline_unreachable`.
      parameters:
        - {name: format, in: query, schema: {enum: [json, csv, text], default: json},
           description: "`csv` gives the choices, and `text` the script for the best."}
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ClusterPlanRequest'}
            examples:
              one-kind:
                value:
                  machines: [{name: small, num_cpus: 4, price_per_hour: 0.36, max_count: 1}]
                  run: {clients: 8, cost: {overhead_ms: 30s}, training: {rounds: 10}}
                  deadline_ms: 1h
      responses:
        '200':
          description: The plan.
          headers: {Fedplan-Warnings: {$ref: '#/components/headers/Warnings'}, Fedplan-Notes: {$ref: '#/components/headers/Notes'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ClusterPlan'}
              examples:
                one-kind:
                  value:
                    best: &choice
                      machine: small
                      machines_per_run: 1
                      side_by_side: 1
                      pool_size: 4
                      at_once: 4
                      run_ms: {p05: 601470, p50: 601470, p95: 601470}
                      total_ms: {p05: 601470, p50: 601470, p95: 601470}
                      price: 0.060147
                      meets_deadline: true
                      ray_cpus: 4
                      overhead_memory: 2147483648
                      federation_config: num-supernodes=8 client-resources-num-cpus=1 client-resources-num-gpus=0
                    choices:
                    - *choice
                    rejected: []
                    workload:
                      clients: 8
                      clients_per_round: 8
                      evaluate_per_round: 0
                      sources: {clients: typed, clients_per_round: default, evaluate_per_round: default}
                    price_unit: price
                    runs: 1
                    deadline_ms: 3600000
                    warnings: []
                    notes: []
            text/csv:
              schema: {type: string, description: A row for each choice}
            text/plain:
              schema: {type: string, description: "A bash script, which on Slurm is an sbatch file"}
        default: {$ref: '#/components/responses/Problem'}
  /stats:
    get:
      operationId: getStats
      summary: Where the time went
      parameters:
        - $ref: '#/components/parameters/Run'
        - {name: format, in: query, schema: {enum: [json, text], default: json},
           description: "`text` is SystemDS's parameter-server report, which is empty while `workers` is 0."}
        - {name: view, in: query, schema: {enum: [summary, detail], default: summary},
           description: "With `format=text`, `detail` is the network and encryption report."}
      responses:
        '200':
          description: The run's totals. A run that has no report yet has zeros.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Stats'}
            text/plain:
              schema: {type: string}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: reportStats
      summary: Add a report to the totals, wholly or not at all
      parameters:
        - $ref: '#/components/parameters/Run'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/StatsReport'}
            examples:
              report: {value: {workers: 4, timings_ms: {setup: 250, gradient_compute: 8000.5}}}
      responses:
        '200':
          description: The report is counted.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [duplicate]
                properties:
                  duplicate: {type: boolean, description: True if this id had been counted before.}
              examples:
                report: {value: {duplicate: false}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: resetStats
      summary: Reset the totals, forget their ids and phases, and remove a named run
      parameters:
        - $ref: '#/components/parameters/Run'
      responses:
        '200':
          description: The run is empty.
          content:
            application/json:
              schema:
                {type: object, additionalProperties: false, required: [reset], properties: {reset: {const: true}}}
        default: {$ref: '#/components/responses/Problem'}
  /stats/runs:
    get:
      operationId: listRuns
      summary: The named runs
      responses:
        '200':
          description: Their names, in byte order.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [runs]
                properties:
                  runs: {type: array, items: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
  /stats/trace:
    get:
      operationId: getTrace
      summary: The phases that a run keeps
      parameters:
        - $ref: '#/components/parameters/Run'
      responses:
        '200':
          description: |
            JSON Lines, with one record for each phase in the order of arrival. It has at most 2 MiB: the first
            1 MiB and the latest phases. It is empty for a run with none.
          content:
            application/jsonl:
              schema: {type: string}
        default: {$ref: '#/components/responses/Problem'}
  /stats/forecast:
    get:
      operationId: getForecast
      summary: The time that a running job still needs
      parameters:
        - $ref: '#/components/parameters/Run'
        - {name: rounds, in: query, schema: {type: integer, minimum: 1}, description: "Of the whole run. Required unless its phases have `rounds`."}
        - {name: format, in: query, schema: {enum: [json, text], default: json}}
        - {name: strict, in: query, schema: {type: boolean, default: false}, description: Warnings make it a 422.}
      responses:
        '200':
          description: As of the end of the last phase that was reported.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/StatsForecast'}
            text/plain:
              schema: {type: string}
        default: {$ref: '#/components/responses/Problem'}
  /healthz:
    get:
      operationId: healthz
      summary: Whether the process is alive
      security: []
      responses:
        '200':
          description: It is.
          content:
            application/json:
              schema: {const: {status: ok}}
        default: {$ref: '#/components/responses/Problem'}
  /readyz:
    get:
      operationId: readyz
      summary: Whether to send requests here
      description: 503 while draining. It stays 200 while the stats store is down, since planning goes on.
      security: []
      responses:
        '200':
          description: Yes.
          content:
            application/json:
              schema: {const: {status: ready}}
        default: {$ref: '#/components/responses/Problem'}
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      responses:
        '200':
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: '#/components/responses/Problem'}
  /version:
    get:
      operationId: version
      summary: The program's version
      responses:
        '200':
          description: Its name and version.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name, version]
                properties: {name: {const: fedplan}, version: {type: string}}
        default: {$ref: '#/components/responses/Problem'}
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      responses:
        '200':
          description: OpenAPI 3.1.
          content:
            text/yaml:
              schema: {type: string}
        default: {$ref: '#/components/responses/Problem'}
  /:
    get:
      operationId: dashboard
      summary: The dashboard
      security: []
      responses:
        '200':
          description: Its page.
          content:
            text/html:
              schema: {type: string}
        default: {$ref: '#/components/responses/Problem'}
  /dashboard/{file}:
    get:
      operationId: dashboardFile
      summary: The dashboard's scripts, styles and icon
      security: []
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: The file.
          content: {text/javascript: {}, text/css: {}, image/svg+xml: {}}
        default: {$ref: '#/components/responses/Problem'}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed when the server has --token or --token-file.}
  parameters:
    CsvFormat:
      {name: format, in: query, schema: {enum: [json, csv], default: json},
       description: "`csv` gives the reply's table. Text that a spreadsheet would run gets an apostrophe in front."}
    JsonFormat: {name: format, in: query, schema: {enum: [json], default: json}}
    Strict:
      {name: strict, in: query, schema: {type: boolean, default: false},
       description: "Turns a plan that has warnings into a 422 with the code `warned`, which lists them."}
    Run:
      {name: run, in: query, schema: {type: string, minLength: 1, maxLength: 200},
       description: "Keeps one experiment's totals apart from the default run's. At most 200 bytes, and 1,000 runs."}
  headers:
    Notes:
      description: The notes' codes, in the same form as the warnings'.
      schema: {type: string}
    Warnings:
      description: The warnings' codes, each once, separated by commas. It is left out if there are none.
      schema: {type: string}
  responses:
    Problem:
      description: |
        400 is broken JSON or HTTP, 401 a missing token, 403 another site's write, 413 a body too large,
        422 a value that is wrong, infeasible or over a limit, 431 headers too large, and 503 a reason to try again.
      headers:
        Retry-After: {description: Seconds to wait after a 503., schema: {type: integer}}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
  schemas:
    Amount:
      type: [number, string]
      minimum: 0
      description: A number, a Kubernetes quantity (`500m`, `3.5Gi`, `1e9`) or a size (`16.000 GiB`, `40GB`), as text of at most 256 bytes. Memory is in bytes.
    Resources: {type: object, additionalProperties: {$ref: '#/components/schemas/Amount'}, description: "Custom amounts by name. A name is at most 1,024 bytes."}
    Node:
      type: object
      additionalProperties: false
      description: Machines that are alike. What a node does not list, it has none of.
      properties:
        name: {type: string}
        count: {type: integer, minimum: 0, default: 1, description: "All counts together are at most 100,000."}
        num_cpus: {$ref: '#/components/schemas/Amount'}
        num_gpus: {$ref: '#/components/schemas/Amount'}
        memory: {$ref: '#/components/schemas/Amount'}
        unified_memory: {type: boolean, description: "Its CPUs and GPUs draw on one memory, so a client's `memory` and `gpu_memory` both count against `memory`. `nvidia_smi` implies it for chips such as the GB10."}
        gpu_memory:
          description: Of one GPU, or a list with an amount for each.
          oneOf: [{$ref: '#/components/schemas/Amount'}, {type: array, items: {$ref: '#/components/schemas/Amount'}}]
        resources: {$ref: '#/components/schemas/Resources'}
        nvidia_smi: {$ref: '#/components/schemas/NvidiaSmi'}
    NvidiaSmi:
      type: string
      description: |
        The output of `nvidia-smi --query-gpu=... --format=csv`, with its header, of `nvidia-smi -L`, or of both, with at
        most 1,024 GPUs. Each MIG slice is a GPU. It gives `num_gpus` and each GPU's free memory, of its node or, beside the request, of this machine.
    Client:
      type: object
      additionalProperties: false
      description: What one client needs. An amount of 0 sets no limit.
      properties:
        num_cpus: {$ref: '#/components/schemas/Amount', default: 1}
        num_gpus: {$ref: '#/components/schemas/Amount', description: "Part of one GPU, or whole ones."}
        memory: {$ref: '#/components/schemas/Amount'}
        gpu_memory: {$ref: '#/components/schemas/Amount', description: On each GPU that it uses.}
        resources: {$ref: '#/components/schemas/Resources', maxProperties: 64}
    Reserve:
      type: object
      additionalProperties: false
      description: Taken off each node. Each amount may also be a percentage of what the node lists, such as `10%`.
      properties:
        num_cpus: {$ref: '#/components/schemas/Amount'}
        num_gpus: {$ref: '#/components/schemas/Amount'}
        memory: {$ref: '#/components/schemas/Amount'}
        gpu_memory:
          description: Taken off each GPU, or a list with an amount for each.
          oneOf: [{$ref: '#/components/schemas/Amount'}, {type: array, items: {$ref: '#/components/schemas/Amount'}}]
        resources: {$ref: '#/components/schemas/Resources'}
    Kubernetes:
      type: object
      additionalProperties: false
      required: [nodes]
      properties:
        nodes: {type: [object, array], additionalProperties: true, description: "The output of `kubectl get nodes -o json`."}
        pods: {type: [object, array], additionalProperties: true, description: "The output of `kubectl get pods -A -o json`. Without it, the nodes count as empty, with the warning `pods_not_listed`."}
        pod: {type: [object, string], additionalProperties: true, description: "A pod's spec, a Pod, or a workload with a template, as JSON or as YAML text. It stands in for `client`, and its affinities, spreads and host ports are applied."}
        quotas: {type: [object, array], additionalProperties: true, description: "The output of `kubectl get resourcequota -o json`."}
        namespaces: {type: [object, array], additionalProperties: true, description: "The output of `kubectl get namespaces -o json`, for a term with a `namespaceSelector`."}
    Ray:
      type: [array, object]
      additionalProperties: true
      description: The list from `ray.nodes()` or `ray list nodes --format json`, or the body of `/api/v0/nodes`.
    AddedGpuMemory:
      description: |
        The memory of one GPU, which listings lack: one amount, a list with one for each GPU of a node, or a map by
        node name or GPU model. It never overrides a node's own `gpu_memory`.
      oneOf:
      - {$ref: '#/components/schemas/Amount'}
      - {type: array, items: {$ref: '#/components/schemas/Amount'}}
      - {type: object, additionalProperties: {oneOf: [{$ref: '#/components/schemas/Amount'}, {type: array, items: {$ref: '#/components/schemas/Amount'}}, {type: 'null'}]}}
    PoolRequest:
      type: object
      additionalProperties: false
      properties:
        nodes: {type: array, items: {$ref: '#/components/schemas/Node'}, minItems: 1}
        ray: {$ref: '#/components/schemas/Ray'}
        kubernetes: {$ref: '#/components/schemas/Kubernetes'}
        slurm: {$ref: '#/components/schemas/Slurm'}
        kuberay: {$ref: '#/components/schemas/KubeRay'}
        nvidia_smi: {$ref: '#/components/schemas/NvidiaSmi'}
        gpu_memory: {$ref: '#/components/schemas/AddedGpuMemory'}
        client: {$ref: '#/components/schemas/Client'}
        reserve: {$ref: '#/components/schemas/Reserve'}
    Slurm:
      type: object
      additionalProperties: false
      required: [nodes]
      description: "Whole nodes, as if they were idle."
      properties:
        nodes: {type: string, description: "The output of `scontrol show nodes`, with or without `-o`."}
        partitions: {type: string, description: "The output of `scontrol show partitions`, for their limits."}
        partition: {type: string, description: Leaves out the nodes of other partitions.}
        qos: {type: string, description: "For cluster-plan: the output of `sacctmgr -P show qos`."}
        associations: {type: string, description: "For cluster-plan: the output of `sacctmgr -P show assoc`, with the columns that docs/slurm-limits.md names."}
        user: {type: string, description: "For cluster-plan: the output of `sacctmgr -P show user $USER`, or just the name."}
        cluster: {type: string, description: "For cluster-plan: the ClusterName, where the user has associations on several."}
        account: {type: string, description: "For cluster-plan. Left out, each account that the user may use is tried."}
        use_qos: {type: string, description: "For cluster-plan. Left out, each QOS that the user may use is tried."}
    KubeRay:
      type: [object, string]
      additionalProperties: true
      description: |
        A RayCluster, RayJob, RayCronJob or RayService, as an object or as YAML text that may hold other documents too.
    ClusterKind: {enum: [nodes, ray, kubernetes, slurm, kuberay, this-machine]}
    Amounts:
      type: object
      additionalProperties: false
      required: [num_cpus, num_gpus]
      properties:
        num_cpus: {type: number}
        num_gpus: {type: number}
        memory: {type: number}
        gpu_memory: {type: number}
        resources: {type: object, additionalProperties: {type: number}}
    PoolPlan:
      type: object
      additionalProperties: false
      required: [pool_size, cluster, client, nodes, warnings, notes]
      properties:
        pool_size: {$ref: '#/components/schemas/Count'}
        limited_by: {type: string, description: "A Kubernetes rule that the nodes share, such as a quota, when it lowers the total."}
        cluster: {$ref: '#/components/schemas/ClusterKind'}
        client: {$ref: '#/components/schemas/Amounts', description: What was used.}
        nodes: {$ref: '#/components/schemas/NodePlans'}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    NodePlans:
      type: array
      description: In the order of the input.
      items:
        type: object
        additionalProperties: false
        required: [count, clients]
        properties:
          name: {type: string}
          count: {$ref: '#/components/schemas/Count'}
          clients: {$ref: '#/components/schemas/Count', description: On one machine.}
          limited_by: {type: string, description: "The resource that runs out first, or the Kubernetes rule that stops short of it: `hostPort`, `podAffinity`, `podAntiAffinity`, `topologySpreadConstraints` or `quota`."}
          excluded: {type: string, description: Why the node is out.}
          idle: {$ref: '#/components/schemas/Amounts', description: "Left on one machine, after the reserve. `gpu_memory` is over all its GPUs."}
          gpu_places: {$ref: '#/components/schemas/Counts', description: "The clients that each GPU has room for, on nodes of up to 32."}
          gpu_clients: {$ref: '#/components/schemas/Counts', description: The clients on each GPU if they fill in order.}
    Scale:
      type: object
      additionalProperties: false
      description: What stays the same from the pilot to a run with another number of clients.
      properties:
        rows: {enum: [total, each], description: "`total` divides the pilot's data among the clients, with the same spread of sizes. `each` gives each the pilot's mean size. Left out, it is `each`, with a warning."}
        cohort: {enum: [fraction, count], description: "Keeps the pilot's share of the clients in each phase, or their number. Left out, it is `count`, with a warning, but a phase that took everyone still does."}
    Workload:
      type: object
      additionalProperties: false
      description: What the route took the run to be. What it cannot know is left out.
      required: [clients, clients_per_round, sources]
      properties:
        clients: {$ref: '#/components/schemas/Clients'}
        clients_per_round: {$ref: '#/components/schemas/Clients', description: "Before over-selection. In async mode, the concurrency."}
        evaluate_per_round: {$ref: '#/components/schemas/Count'}
        total_rows: {type: number, description: After balancing.}
        model_bytes: {type: number}
        client:
          type: object
          additionalProperties: false
          properties: {memory: {type: number}, gpu_memory: {type: number}}
        driver_memory: {type: number}
        sources:
          type: object
          description: Where each value came from, by its path, such as `client/memory`.
          additionalProperties: {enum: [typed, pilot, scaled, default]}
    FlowerRequest:
      type: object
      additionalProperties: false
      properties:
        clients: {$ref: '#/components/schemas/Clients', description: "The population, which is required unless a pilot gives it. It does not cap the pool."}
        nodes: {type: array, items: {$ref: '#/components/schemas/Node'}, minItems: 1}
        ray: {$ref: '#/components/schemas/Ray'}
        kubernetes: {$ref: '#/components/schemas/Kubernetes'}
        slurm: {$ref: '#/components/schemas/Slurm'}
        kuberay: {$ref: '#/components/schemas/KubeRay'}
        nvidia_smi: {$ref: '#/components/schemas/NvidiaSmi'}
        gpu_memory: {$ref: '#/components/schemas/AddedGpuMemory'}
        client: {$ref: '#/components/schemas/Client'}
        reserve: {$ref: '#/components/schemas/Reserve'}
        driver_cpus: {type: integer, minimum: 1, description: "Of the machine that runs the ServerApp. By default, the fewest CPUs of any node that lists some."}
        uncapped: {type: boolean, default: false, description: "The app calls `fedplan.flower.lift_concurrency_cap()`."}
        ray_overhead: {type: boolean, default: false, description: "Keeps room for Ray's processes and its object store on each machine, and for the driver on the first, as cluster-plan does."}
        model_bytes: {$ref: '#/components/schemas/Amount', description: "The model's size, for the driver's memory, which a single machine keeps free."}
        clients_per_round: {$ref: '#/components/schemas/Clients', description: "The cohort whose models the driver holds. By default, the pilot's, or the whole population."}
        evaluate_per_round: {type: integer, minimum: 0, maximum: 2000000, description: "The driver holds one model for each. By default the pilot's, or none."}
        scale: {$ref: '#/components/schemas/Scale'}
        pilot: {type: [string, array], description: "A trace. It fills in the memory of a client and of the driver, `clients`, `clients_per_round` and `model_bytes`. What is typed wins."}
    FlowerPool:
      type: object
      additionalProperties: false
      properties:
        nodes: {type: array, items: {$ref: '#/components/schemas/Node'}, minItems: 1}
        ray: {$ref: '#/components/schemas/Ray'}
        kubernetes: {$ref: '#/components/schemas/Kubernetes'}
        slurm: {$ref: '#/components/schemas/Slurm'}
        kuberay: {$ref: '#/components/schemas/KubeRay'}
        nvidia_smi: {$ref: '#/components/schemas/NvidiaSmi'}
        gpu_memory: {$ref: '#/components/schemas/AddedGpuMemory'}
        client: {$ref: '#/components/schemas/Client'}
        reserve: {$ref: '#/components/schemas/Reserve'}
        driver_cpus: {type: integer, minimum: 1, description: "Of the machine that runs the ServerApp. By default, the fewest CPUs of any node that lists some."}
        uncapped: {type: boolean, default: false, description: "The app calls `fedplan.flower.lift_concurrency_cap()`."}
        ray_overhead: {type: boolean, default: false, description: "Keeps room for Ray's processes and its object store on each machine, and for the driver on the first, as cluster-plan does."}
        model_bytes: {$ref: '#/components/schemas/Amount', description: "The model's size, for the driver's memory, which a single machine keeps free."}
        clients_per_round: {$ref: '#/components/schemas/Clients', description: "The cohort whose models the driver holds. By default, the run's."}
        pilot: {type: [string, array], description: "A trace. It fills in the memory of a client and of the driver, `clients`, `clients_per_round` and `model_bytes`. What is typed wins."}
    FlowerSettings:
      type: object
      additionalProperties: false
      required: [pool_size, at_once, num_cpus, num_gpus, federation_config, capacity, driver_cpus, cluster, client, nodes, workload, warnings, notes]
      properties:
        pool_size: {$ref: '#/components/schemas/Count'}
        num_cpus: {$ref: '#/components/schemas/Count'}
        num_gpus: {type: number, description: In steps of 0.0001.}
        init_num_cpus: {$ref: '#/components/schemas/Count', description: "The CPUs that Ray may see, when a single machine on which Flower starts Ray must hide some."}
        at_once: {$ref: '#/components/schemas/Count', description: "The clients that run at the same time: `min(pool_size, 32, driver_cpus + 4)`, unless `uncapped`."}
        driver_cpus: {$ref: '#/components/schemas/Count'}
        driver_memory: {type: number, description: "The bytes that the driver needs, given `model_bytes` or a pilot."}
        ray_cpus: {$ref: '#/components/schemas/Count', description: "The CPUs that Ray must count on each machine, if the machines are alike."}
        overhead_memory: {type: number, description: "With `ray_overhead`: the bytes kept on the first machine for Ray, its store and the driver."}
        object_store_memory: {type: number, description: "With `ray_overhead`: the part of those that is for Ray's store."}
        workload: {$ref: '#/components/schemas/Workload'}
        limited_by: {type: string, description: As in pool-size.}
        client: {$ref: '#/components/schemas/Amounts', description: "What one client needs, with a pilot's memory and its headroom."}
        nodes: {$ref: '#/components/schemas/NodePlans', description: "`clients` and `gpu_clients` are the most actors that Ray puts there. `limited_by` is that of `capacity`."}
        pilot:
          type: object
          additionalProperties: false
          description: What was used, if the request has a pilot.
          required: [headroom_percent, clients, clients_per_round, model_bytes]
          properties:
            headroom_percent: {$ref: '#/components/schemas/Count', description: "Added to each memory that the pilot measured."}
            clients: {$ref: '#/components/schemas/Count'}
            clients_per_round: {$ref: '#/components/schemas/Count'}
            model_bytes: {type: number}
        federation_config: {type: string, description: "For `flwr run . --federation-config=...`."}
        capacity: {$ref: '#/components/schemas/Count', description: "What pool-size gives, which Flower's two numbers cannot always reach."}
        cluster: {$ref: '#/components/schemas/ClusterKind'}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    TopologySource:
      type: object
      additionalProperties: false
      description: One of the two. Left out, it is this machine.
      properties:
        xml: {type: string, description: "From `lstopo --of xml`. At most 8 MiB."}
        synthetic: {type: string, description: "Such as `pack:2 core:8 pu:2`."}
    TopologyRequest:
      type: object
      additionalProperties: false
      properties:
        topology: {$ref: '#/components/schemas/TopologySource'}
    Topology:
      type: object
      additionalProperties: false
      required: [packages, numa_nodes, cores, pus, gpus, gpu_devices, node, warnings, notes]
      properties:
        packages: {$ref: '#/components/schemas/Count'}
        numa_nodes: {$ref: '#/components/schemas/Count'}
        cores: {$ref: '#/components/schemas/Count'}
        pus: {$ref: '#/components/schemas/Count'}
        cpu_quota: {type: number, description: "In CPUs, if a control group sets one."}
        gpus: {$ref: '#/components/schemas/Count'}
        gpu_devices:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [pci_bus_id]
            properties:
              pci_bus_id: {type: string}
              memory: {$ref: '#/components/schemas/Count', description: "In bytes, if known."}
        node: {$ref: '#/components/schemas/Node', description: "An entry for the `nodes` of pool-size."}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    CpuPinningRequest:
      type: object
      additionalProperties: false
      required: [workers]
      properties:
        workers: {$ref: '#/components/schemas/Workers'}
        cores_per_worker: {$ref: '#/components/schemas/Workers', description: "By default, `floor(cores / workers)`."}
        topology: {$ref: '#/components/schemas/TopologySource'}
    CpuPinning:
      type: object
      additionalProperties: false
      required: [workers, cores_per_worker, idle_cores, warnings, notes]
      properties:
        workers:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [cpus, numa_nodes, gpu]
            properties:
              cpus: {type: string, description: "For `taskset -c`."}
              numa_nodes: {$ref: '#/components/schemas/Counts'}
              gpu: {type: [integer, 'null'], description: Its place in the order of PCI bus ids.}
        cores_per_worker: {$ref: '#/components/schemas/Count'}
        idle_cores: {$ref: '#/components/schemas/Count'}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    DelayType: {enum: [none, delay-groups, uniform, normal, half-normal, lognormal, log-normal, exponential, pareto, trace, list]}
    DelayGroup:
      type: object
      additionalProperties: false
      required: [fraction]
      properties:
        fraction: {type: number, maximum: 1, description: "At least one client's worth. Together they make 1."}
        delay_ms: {$ref: '#/components/schemas/Duration'}
        delay: {$ref: '#/components/schemas/Duration', description: "federer's name for `delay_ms`. One of the two is required."}
    DelayScheduleRequest:
      type: object
      additionalProperties: false
      required: [clients, type]
      properties:
        clients: {$ref: '#/components/schemas/Clients'}
        seed: {$ref: '#/components/schemas/Seed'}
        type: {$ref: '#/components/schemas/DelayType'}
        groups: {type: array, items: {$ref: '#/components/schemas/DelayGroup'}, description: "For `delay-groups`."}
        shuffle: {type: boolean, default: false, description: "For `delay-groups`: a seeded order."}
        min_ms: {$ref: '#/components/schemas/Duration', description: "For `uniform` and `pareto`."}
        max_ms: {$ref: '#/components/schemas/Duration', description: "For `uniform`."}
        mean_ms: {$ref: '#/components/schemas/Duration', description: "For `normal` and `exponential`."}
        stddev_ms: {$ref: '#/components/schemas/Duration', description: "For `normal`, which is clipped at 0."}
        scale_ms: {$ref: '#/components/schemas/Duration', description: "For `half-normal`."}
        median_ms: {$ref: '#/components/schemas/Duration', exclusiveMinimum: 0, description: "For `lognormal`."}
        sigma: {type: number, minimum: 0, maximum: 100, description: "For `lognormal`."}
        alpha: {type: number, exclusiveMinimum: 0, description: "For `pareto`."}
        samples_ms: {type: array, items: {$ref: '#/components/schemas/Duration'}, description: "For `trace`, and for `list`, which takes one for each client."}
        cap_ms: {$ref: '#/components/schemas/Duration', description: Bounds each delay.}
    DelaySummary:
      type: object
      additionalProperties: false
      description: A percentile is the least delay that so many percent of the clients do not exceed.
      required: [min_ms, mean_ms, p50_ms, p95_ms, max_ms]
      properties:
        min_ms: {$ref: '#/components/schemas/Ms'}
        mean_ms: {$ref: '#/components/schemas/Ms'}
        p50_ms: {$ref: '#/components/schemas/Ms'}
        p95_ms: {$ref: '#/components/schemas/Ms'}
        max_ms: {$ref: '#/components/schemas/Ms'}
    DelaySchedule:
      type: object
      additionalProperties: false
      required: [clients, type, seed, delays_ms, groups, summary, warnings, notes]
      properties:
        clients: {$ref: '#/components/schemas/Clients'}
        type: {$ref: '#/components/schemas/DelayType'}
        seed: {$ref: '#/components/schemas/Seed'}
        delays_ms: {type: array, items: {type: number}}
        groups:
          type: array
          description: Empty when the delays are drawn.
          items:
            type: object
            additionalProperties: false
            required: [clients, delay_ms]
            properties:
              clients: {$ref: '#/components/schemas/Count'}
              delay_ms: {$ref: '#/components/schemas/Ms'}
        summary: {$ref: '#/components/schemas/DelaySummary'}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    BalanceScheme:
      {enum: [keep, keep-data-on-worker, shuffle, subsample-to-min, replicate-to-max, balance-to-avg], default: keep}
    MatrixRange:
      type: object
      additionalProperties: false
      required: [begin, end]
      properties:
        worker: {type: string}
        begin: {$ref: '#/components/schemas/Counts', minItems: 2, maxItems: 2, description: Row and column.}
        end: {$ref: '#/components/schemas/Counts', minItems: 2, maxItems: 2, description: Exclusive.}
    BalanceRequest:
      type: object
      additionalProperties: false
      properties:
        rows: {$ref: '#/components/schemas/Counts', description: For each worker.}
        ranges:
          type: array
          items: {$ref: '#/components/schemas/MatrixRange'}
          description: Ranges that differ in their columns or overlap in their rows are `not_row_federated`.
        scheme: {$ref: '#/components/schemas/BalanceScheme'}
        seed: {$ref: '#/components/schemas/Seed'}
        indices: {type: boolean, default: false, description: "Lists each worker's own row numbers, 20,000,000 at most."}
        batch_size: {type: integer, minimum: 1}
        runtime_balancing: {enum: [none, baseline, cycle-min, cycle-avg, cycle-max, scale-batch], default: none}
    RowSummary:
      type: object
      additionalProperties: false
      required: [min_rows, avg_rows, max_rows]
      properties:
        min_rows: {$ref: '#/components/schemas/Count'}
        avg_rows: {$ref: '#/components/schemas/Count', description: Rounded down.}
        max_rows: {$ref: '#/components/schemas/Count'}
    BalancePlan:
      type: object
      additionalProperties: false
      required: [scheme, seed, workers, before, after, rows_added, rows_dropped, partitions, warnings, notes]
      properties:
        scheme: {$ref: '#/components/schemas/BalanceScheme'}
        seed: {$ref: '#/components/schemas/Seed'}
        workers: {$ref: '#/components/schemas/Count'}
        before: {$ref: '#/components/schemas/RowSummary'}
        after: {$ref: '#/components/schemas/RowSummary'}
        rows_added: {$ref: '#/components/schemas/Count'}
        rows_dropped: {$ref: '#/components/schemas/Count'}
        partitions:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [rows_before, rows_after, weight]
            properties:
              worker: {type: string}
              rows_before: {$ref: '#/components/schemas/Count'}
              rows_after: {$ref: '#/components/schemas/Count'}
              weight: {type: number, description: "`rows_before / before.avg_rows`, or 0 if that is 0."}
              batch_size: {$ref: '#/components/schemas/Count'}
              batches_per_epoch: {$ref: '#/components/schemas/Count'}
              indices: {$ref: '#/components/schemas/Counts'}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    SplitScheme:
      {enum: [iid, contiguous, round-robin, stratified, dirichlet, shards, classes-per-client, sizes], default: iid}
    SplitRequest:
      type: object
      additionalProperties: false
      required: [clients]
      properties:
        clients: {$ref: '#/components/schemas/Clients'}
        scheme: {$ref: '#/components/schemas/SplitScheme'}
        rows: {$ref: '#/components/schemas/Count', description: "A bare count, for the schemes that need no classes."}
        class_counts:
          description: A list, or a map by label. Rows are numbered class by class.
          oneOf: [{$ref: '#/components/schemas/Counts'}, {type: object, additionalProperties: {$ref: '#/components/schemas/Count'}}]
        labels: {type: array, items: {type: [number, string, boolean]}, description: 'One for each row. 7 and "7" are the same. Text has at most 4,096 bytes.'}
        bins: {type: integer, minimum: 1, maximum: 2000000, description: "Cuts numeric `labels` by value into that many classes, with equally many rows as far as ties allow."}
        min_rows: {$ref: '#/components/schemas/Count', default: 1}
        seed: {$ref: '#/components/schemas/Seed'}
        label_counts: {type: boolean, default: true}
        indices: {type: boolean, default: false}
        alpha: {type: number, minimum: 1.0e-9, maximum: 1.0e+12, description: "Required for `dirichlet`. Less is more skewed."}
        equal_sizes: {type: boolean, default: false, description: "For `dirichlet`."}
        shards_per_client: {type: integer, minimum: 1, default: 2, description: "For `shards`."}
        classes: {type: integer, minimum: 1, description: "Required for `classes-per-client`."}
        size_sigma: {type: number, minimum: 0, maximum: 100, default: 0, description: "For `classes-per-client`: a class's holders get log-normal shares of it."}
        sizes: {$ref: '#/components/schemas/Counts', description: "For `sizes`: the exact rows of each client."}
        weights: {type: array, items: {type: number, minimum: 0}, description: "For `sizes`: one for each client."}
        sigma: {type: number, minimum: 0, maximum: 100, description: "For `sizes`: draws log-normal weights."}
    SplitPlan:
      type: object
      additionalProperties: false
      required: [scheme, seed, rows, classes, rows_moved, skew, warnings, notes]
      properties:
        scheme: {$ref: '#/components/schemas/SplitScheme'}
        seed: {$ref: '#/components/schemas/Seed'}
        rows: {$ref: '#/components/schemas/Counts'}
        classes: {type: array, items: {type: [integer, string]}, description: "Sorted. Empty for a bare count."}
        bin_ranges: {type: array, items: {type: array, items: {type: number}, minItems: 2, maxItems: 2}, description: "With `bins`: the least and the greatest label of each class."}
        label_counts: {type: array, items: {$ref: '#/components/schemas/Counts'}, description: Client by class.}
        indices: {type: array, items: {$ref: '#/components/schemas/Counts'}, description: The row numbers of each client.}
        rows_moved: {$ref: '#/components/schemas/Count', description: "After the draw, to meet `min_rows` or `equal_sizes`."}
        rows_unused: {$ref: '#/components/schemas/Count', description: "With `sizes`: the rows that go to no client."}
        skew:
          type: object
          additionalProperties: false
          required: [hellinger, gini]
          properties:
            hellinger: {type: number, description: "The mean distance of a client's label mix from the whole's, from 0 to 1."}
            gini: {type: number, description: Of the sizes.}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    IterationRange:
      type: object
      additionalProperties: false
      required: [end]
      properties:
        begin: {type: integer, default: 0}
        end: {type: integer, description: Exclusive.}
    AllocationGroup:
      type: object
      additionalProperties: false
      required: [iterations]
      properties:
        id: {type: [string, integer], description: "At most 256 bytes. By default, its place in the list."}
        iterations: {oneOf: [{$ref: '#/components/schemas/Count'}, {$ref: '#/components/schemas/IterationRange'}]}
        shares:
          type: array
          items: {type: number, minimum: 0, maximum: 1}
          description: One for each core. Those missing at the end are 0. Without it, each core has `1/cores`.
        stateful: {type: boolean, default: false, description: Is never split.}
    AllocationStrategy: {enum: [descending-share, proportional, even], default: descending-share}
    AllocationRequest:
      type: object
      additionalProperties: false
      required: [groups]
      properties:
        groups: {type: array, items: {$ref: '#/components/schemas/AllocationGroup'}}
        cores: {$ref: '#/components/schemas/Workers', description: "By default the longest `shares`, or else this machine's."}
        strategy: {$ref: '#/components/schemas/AllocationStrategy'}
    AllocationPlan:
      type: object
      additionalProperties: false
      required: [strategy, groups, cores, warnings, notes]
      properties:
        strategy: {$ref: '#/components/schemas/AllocationStrategy'}
        groups:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [id, ranges]
            properties:
              id: {type: [string, integer]}
              ranges:
                type: array
                description: In the order given out. They cover the group exactly once, and none is empty.
                items:
                  type: object
                  additionalProperties: false
                  required: [core, begin, end]
                  properties: {core: {type: integer}, begin: {type: integer}, end: {type: integer}}
        cores:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [core, iterations]
            properties: {core: {type: integer}, iterations: {type: integer}}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    Worker:
      type: object
      additionalProperties: false
      properties:
        speed: {type: number, minimum: 1.0e-15, maximum: 1.0e+15, default: 1}
    ScheduleRequest:
      type: object
      additionalProperties: false
      required: [costs, workers]
      properties:
        costs: {type: array, items: {type: number, minimum: 0}, maxItems: 2000000, description: "One for each client, in any unit."}
        workers: {oneOf: [{$ref: '#/components/schemas/Workers'}, {type: array, items: {$ref: '#/components/schemas/Worker'}}]}
        overhead: {type: number, minimum: 0, default: 0, description: Added to each cost.}
        effort: {type: number, minimum: 0, maximum: 100, default: 1, description: Scales the budget of steps. 0 does not search.}
        seed: {$ref: '#/components/schemas/Seed'}
    Schedule:
      type: object
      additionalProperties: false
      required: [makespan, lower_bound, optimal, fifo_makespan, loads, assignment, seed, warnings, notes]
      properties:
        makespan: {type: number}
        lower_bound: {type: number, description: No assignment finishes sooner.}
        optimal: {type: boolean, description: True only when proved.}
        fifo_makespan: {type: number, description: "If the first free worker took each client in turn, as Flower's pool does."}
        loads: {type: array, items: {type: number}, description: When each worker finishes.}
        assignment: {$ref: '#/components/schemas/Counts', description: A worker for each client.}
        seed: {$ref: '#/components/schemas/Seed'}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    RunBalance:
      type: object
      additionalProperties: false
      properties:
        scheme: {$ref: '#/components/schemas/BalanceScheme'}
    RunDelays:
      type: object
      additionalProperties: false
      required: [type]
      properties:
        redraw: {type: boolean, default: false, description: Draws anew for each job.}
        sleep: {type: boolean, default: false, description: A waiting client holds its worker.}
        seed: {$ref: '#/components/schemas/Count', description: "By default, the run's."}
        type: {$ref: '#/components/schemas/DelayType'}
        groups: {type: array, items: {$ref: '#/components/schemas/DelayGroup'}, description: "For `delay-groups`."}
        shuffle: {type: boolean, default: false, description: "For `delay-groups`: a seeded order."}
        min_ms: {$ref: '#/components/schemas/Duration', description: "For `uniform` and `pareto`."}
        max_ms: {$ref: '#/components/schemas/Duration', description: "For `uniform`."}
        mean_ms: {$ref: '#/components/schemas/Duration', description: "For `normal` and `exponential`."}
        stddev_ms: {$ref: '#/components/schemas/Duration', description: "For `normal`, which is clipped at 0."}
        scale_ms: {$ref: '#/components/schemas/Duration', description: "For `half-normal`."}
        median_ms: {$ref: '#/components/schemas/Duration', exclusiveMinimum: 0, description: "For `lognormal`."}
        sigma: {type: number, minimum: 0, maximum: 100, description: "For `lognormal`."}
        alpha: {type: number, exclusiveMinimum: 0, description: "For `pareto`."}
        samples_ms: {type: array, items: {$ref: '#/components/schemas/Duration'}, description: "For `trace`, and for `list`, which takes one for each client."}
        cap_ms: {$ref: '#/components/schemas/Duration', description: Bounds each delay.}
    CostSample:
      type: object
      additionalProperties: false
      required: [rows, ms]
      properties:
        rows: {$ref: '#/components/schemas/Count'}
        ms: {$ref: '#/components/schemas/Duration'}
    Cost:
      type: object
      additionalProperties: false
      description: The time that one job computes. Give the first two, or samples to fit them. Either replaces a pilot's.
      properties:
        overhead_ms: {$ref: '#/components/schemas/Duration'}
        per_row_ms: {$ref: '#/components/schemas/Duration'}
        samples: {type: array, items: {$ref: '#/components/schemas/CostSample'}, minItems: 1}
        cpu_share: {type: number, minimum: 0, maximum: 65536, description: "The CPUs that one job keeps busy. By default a pilot's, or 0."}
        gpu_share: {type: number, minimum: 0, maximum: 1, description: "The part of a GPU that one job keeps busy. While the jobs on a GPU want more than all of it, they slow down alike. An evaluation's is by default that of training."}
    Training:
      type: object
      additionalProperties: false
      properties:
        mode: {enum: [sync, async], default: sync}
        dropout: {type: number, minimum: 0, maximum: 1, default: 0, description: The chance that a job never reports.}
        rounds: {type: integer, minimum: 1, description: Required in sync mode.}
        clients_per_round: {$ref: '#/components/schemas/Clients', description: "Sync: the reports that end a round. By default a pilot's cohort, or everyone."}
        over_selection: {type: number, minimum: 1, default: 1, description: "Sync: a round starts so many times as many."}
        deadline_ms: {$ref: '#/components/schemas/Duration', description: "Sync: ends a round at the latest."}
        server_ms: {$ref: '#/components/schemas/Duration', description: "Sync: added to each round, on both clocks. By default a pilot's or Flower's."}
        order: {enum: [id, largest-first], default: id, description: "Sync: in which free workers take clients."}
        updates: {type: integer, minimum: 1, maximum: 10000000, description: Required in async mode.}
        concurrency: {$ref: '#/components/schemas/Clients', description: "Async: the clients that train at once. By default, everyone."}
        buffer: {type: integer, minimum: 1, default: 1, description: "Async: the updates that make a version."}
        fraction: {type: number, exclusiveMinimum: 0, maximum: 1, description: "Sync: in place of `clients_per_round`, which is then `max(int(clients * fraction), 2)` as in Flower."}
        startup_ms: {$ref: '#/components/schemas/Duration', description: "Added once to the wall clock. By default what a pilot's warm-up took beyond warm rounds."}
    Evaluation:
      type: object
      additionalProperties: false
      description: A second phase in each sync round. A cohort of 0 turns a pilot's evaluation off.
      properties:
        clients_per_round: {type: integer, minimum: 0, maximum: 2000000, description: "By default a pilot's, or everyone."}
        fraction: {type: number, minimum: 0, maximum: 1}
        cost: {$ref: '#/components/schemas/Cost', description: "By training rows. It is required unless a pilot has evaluated."}
        every: {type: integer, minimum: 1, description: "Evaluates once in so many rounds. By default as a pilot did, or 1."}
    Network:
      type: object
      additionalProperties: false
      description: Each device's link, in megabits a second. Sending the model then counts on the device clock.
      properties:
        up_mbps: {type: number, minimum: 1.0e-6, maximum: 1.0e+12}
        down_mbps: {type: number, minimum: 1.0e-6, maximum: 1.0e+12}
    RunSplit:
      type: object
      additionalProperties: false
      required: [clients]
      properties:
        clients: {$ref: '#/components/schemas/Clients'}
        scheme: {$ref: '#/components/schemas/SplitScheme'}
        rows: {$ref: '#/components/schemas/Count', description: "A bare count, for the schemes that need no classes."}
        class_counts:
          description: A list, or a map by label. Rows are numbered class by class.
          oneOf: [{$ref: '#/components/schemas/Counts'}, {type: object, additionalProperties: {$ref: '#/components/schemas/Count'}}]
        labels: {type: array, items: {type: [number, string, boolean]}, description: 'One for each row. 7 and "7" are the same. Text has at most 4,096 bytes.'}
        bins: {type: integer, minimum: 1, maximum: 2000000, description: "Cuts numeric `labels` by value into that many classes, with equally many rows as far as ties allow."}
        min_rows: {$ref: '#/components/schemas/Count', default: 1}
        seed: {$ref: '#/components/schemas/Seed', description: "By default the run's."}
        label_counts: {type: boolean, default: true}
        indices: {type: boolean, default: false}
        alpha: {type: number, minimum: 1.0e-9, maximum: 1.0e+12, description: "Required for `dirichlet`. Less is more skewed."}
        equal_sizes: {type: boolean, default: false, description: "For `dirichlet`."}
        shards_per_client: {type: integer, minimum: 1, default: 2, description: "For `shards`."}
        classes: {type: integer, minimum: 1, description: "Required for `classes-per-client`."}
        size_sigma: {type: number, minimum: 0, maximum: 100, default: 0, description: "For `classes-per-client`: a class's holders get log-normal shares of it."}
        sizes: {$ref: '#/components/schemas/Counts', description: "For `sizes`: the exact rows of each client."}
        weights: {type: array, items: {type: number, minimum: 0}, description: "For `sizes`: one for each client."}
        sigma: {type: number, minimum: 0, maximum: 100, description: "For `sizes`: draws log-normal weights."}
        redraw: {type: boolean, default: false, description: "Trial t draws the split of the seed plus t, so that the percentiles hold for any seed."}
    Trace:
      description: What a run did, as JSON Lines text or as a list of its records.
      oneOf: [{type: string}, {type: array, items: {$ref: '#/components/schemas/TracePhase'}}]
    TracePhase:
      type: object
      description: One phase of one round. Its times are on the server's clock. Other fields are ignored.
      required: [round, phase, start_ms, end_ms]
      properties:
        round: {$ref: '#/components/schemas/Count'}
        phase: {enum: [train, evaluate]}
        clients: {type: integer, minimum: 0, maximum: 2000000, description: The population.}
        sent: {type: integer, minimum: 0, maximum: 2000000, description: "The cohort. Jobs that did not report are missing from `jobs`."}
        start_ms: {type: number}
        end_ms: {type: number}
        model_bytes: {type: number, minimum: 0}
        server_memory: {type: number, minimum: 0}
        jobs: {type: array, items: {$ref: '#/components/schemas/TraceJob'}}
        # An older trace may use these names, and the jobs' children_*, for values of its own. So they take any value.
        failed: {description: "The number of replies that were errors. Any other value is ignored."}
        wanted: {description: "The number of clients that the strategy asked for, where a pilot sent only a sample of them. Any other value is ignored."}
        rounds: {description: "The number of rounds of the whole run. Any other value is ignored."}
        jobs_left_out: {description: "The number of jobs that reported, and that /stats had no room to keep. Any other value is ignored."}
        run_config: {description: "The app's run config as an object, without its secrets. Only the commands read it."}
    TraceJob:
      type: object
      description: Its times are on its host's clock. Other fields are ignored.
      required: [client, start_ms, end_ms]
      properties:
        client: {$ref: '#/components/schemas/Count'}
        rows: {$ref: '#/components/schemas/Count', description: "That it worked on."}
        host: {type: [string, number]}
        cores: {type: number, minimum: 0, maximum: 65536, description: "Its host's usable CPUs."}
        gpus: {type: integer, minimum: 0, maximum: 65536, description: "Its host's GPUs."}
        worker: {type: [string, number]}
        start_ms: {type: number}
        end_ms: {type: number}
        cpu_ms: {type: number, minimum: 0}
        memory: {type: number, minimum: 0, description: "Private memory, without Ray's shared store."}
        gpu_memory: {type: number, minimum: 0}
        children_cpu_ms: {description: "The part of `cpu_ms` that its child processes took. A value that is no positive number is ignored."}
        children_memory: {description: "Its child processes' bytes, which are not in `memory`. A value that is no positive number is ignored."}
    RunRequest:
      type: object
      additionalProperties: false
      required: [training]
      properties:
        workers: {$ref: '#/components/schemas/Workers'}
        pool: {$ref: '#/components/schemas/PoolRequest'}
        flower: {$ref: '#/components/schemas/FlowerPool', description: "The workers are its `at_once`, and without a pilot the overheads are Flower's usual ones."}
        cores: {type: number, minimum: 0.0001, description: "The CPUs that the workers share. By default those of `pool` or `flower`, else a pilot's."}
        speed: {type: number, minimum: 1.0e-15, maximum: 1.0e+15, default: 1, description: "Divides each job's cost."}
        pilot: {$ref: '#/components/schemas/Trace', description: "Gives the costs, the overheads and the warm-up, and is the default for the clients, the pool and the cohorts."}
        rows: {$ref: '#/components/schemas/Counts', description: "For each client."}
        split: {$ref: '#/components/schemas/RunSplit'}
        clients: {$ref: '#/components/schemas/Clients', description: "That many equal clients, or the pilot's by `scale`."}
        scale: {$ref: '#/components/schemas/Scale'}
        work: {type: number, exclusiveMinimum: 0, maximum: 1000000, default: 1, description: "Multiplies training's cost for each row, as more local epochs do."}
        balance: {$ref: '#/components/schemas/RunBalance'}
        delays: {$ref: '#/components/schemas/RunDelays'}
        cost: {$ref: '#/components/schemas/Cost', description: "Required without a pilot."}
        training: {$ref: '#/components/schemas/Training'}
        evaluate: {$ref: '#/components/schemas/Evaluation'}
        model_bytes: {$ref: '#/components/schemas/Amount', description: "By default a pilot's."}
        network: {$ref: '#/components/schemas/Network'}
        trials: {type: integer, minimum: 1, maximum: 10000, description: "By default 200, or as few as keep the jobs near 2,000,000."}
        seed: {$ref: '#/components/schemas/Seed'}
        scaling_workers: {type: array, items: {$ref: '#/components/schemas/Workers'}, maxItems: 256, description: "Replaces the default points of `scaling`."}
        events: {type: boolean, default: false, description: "Lists the first trial's jobs, 2,000,000 at most."}
        max_events: {type: integer, minimum: 1, maximum: 2000000, description: Lists only the first so many.}
    FittedCost:
      type: object
      additionalProperties: false
      required: [overhead_ms, per_row_ms]
      properties:
        overhead_ms: {type: number}
        per_row_ms: {type: number}
        rmse_ms: {type: number, description: "Of a fit: the root of the mean squared miss."}
        r_squared: {type: number}
        cpu_share: {type: number}
        samples: {type: array, items: {$ref: '#/components/schemas/CostSample'}, description: Up to 500 of the points that were fitted.}
    Overheads:
      type: object
      additionalProperties: false
      required: [message_ms, phase_ms, server_ms]
      properties:
        message_ms: {type: number, description: That each job holds its worker beside its cost.}
        phase_ms: {type: number, description: That the phase lasts beside its jobs.}
        server_ms: {type: number, description: From its end to the next phase.}
    PhasePlan:
      type: object
      additionalProperties: false
      required: [cost, clients_per_round, overheads]
      properties:
        cost: {$ref: '#/components/schemas/FittedCost'}
        clients_per_round: {$ref: '#/components/schemas/Clients'}
        overheads: {$ref: '#/components/schemas/Overheads'}
    PilotFit:
      type: object
      additionalProperties: false
      description: What was read, set aside and fitted.
      required: [rounds, phases, jobs, jobs_missing, clients, clients_seen, workers, hosts, cores, set_aside, startup_ms, uncertainty, drift, drift_widens_range, slow_jobs, train]
      properties:
        rounds: {$ref: '#/components/schemas/Count'}
        phases: {$ref: '#/components/schemas/Count'}
        jobs: {$ref: '#/components/schemas/Count'}
        jobs_missing: {$ref: '#/components/schemas/Count'}
        clients: {$ref: '#/components/schemas/Clients'}
        clients_seen: {$ref: '#/components/schemas/Count', description: "The others are sized like these."}
        workers: {$ref: '#/components/schemas/Workers'}
        hosts: {$ref: '#/components/schemas/Count'}
        cores: {type: [number, 'null']}
        set_aside:
          type: object
          additionalProperties: false
          required: [warmup_rounds, wild_jobs, repeated_phases, cut_line]
          properties:
            warmup_rounds: {$ref: '#/components/schemas/Count'}
            wild_jobs: {$ref: '#/components/schemas/Count'}
            repeated_phases: {$ref: '#/components/schemas/Count', description: "Given twice, or of an earlier run in the same file."}
            cut_line: {type: boolean}
        startup_ms: {type: number}
        uncertainty: {type: number, description: "The standard error of a long run's time, as a share of it. It includes the drift."}
        drift: {type: number, minimum: 0, description: "The relative spread of the machine's speed between the warm rounds."}
        drift_widens_range: {type: boolean, description: "Whether that is what makes the range wide."}
        slow_jobs: {$ref: '#/components/schemas/Count', description: "Jobs that took far longer than their rows explain. The forecast has them as often."}
        train: {$ref: '#/components/schemas/PhasePlan'}
        evaluate: {$ref: '#/components/schemas/PhasePlan'}
    Spread:
      type: object
      additionalProperties: false
      required: [p05, p50, p95]
      properties: {p05: {type: number}, p50: {type: number}, p95: {type: number}}
    Event:
      type: object
      additionalProperties: false
      description: One job. A dropout holds no worker, so it has nulls.
      required: [client, worker, start_ms, end_ms, staleness, dropped, device_start_ms, device_end_ms]
      properties:
        client: {$ref: '#/components/schemas/Count'}
        round: {$ref: '#/components/schemas/Count', description: "In sync mode, from 0."}
        version: {$ref: '#/components/schemas/Count', description: "In async mode, the one that it started from."}
        worker: {type: [integer, 'null']}
        start_ms: {type: [number, 'null'], description: On the wall clock.}
        end_ms: {type: [number, 'null']}
        staleness: {type: [integer, 'null']}
        dropped: {type: boolean, description: Its update was not used.}
        device_start_ms: {type: number}
        device_end_ms: {type: number}
        arrival: {type: [integer, 'null'], description: "In async mode, how many updates arrived before it."}
        phase: {enum: [train, evaluate], description: If the run evaluates.}
    RunPlan:
      type: object
      additionalProperties: false
      required: [wall_clock, device_clock, scaling, workers, clients, cost, delays, trials, jobs, seed, workload, warnings, notes]
      properties:
        wall_clock:
          type: object
          additionalProperties: false
          description: How long the simulation keeps the pool busy.
          required: [total_ms, utilization]
          properties:
            total_ms: {$ref: '#/components/schemas/Spread', description: Over the trials.}
            round_ms: {$ref: '#/components/schemas/Spread', description: "Over their rounds, in sync mode."}
            utilization: {type: number, minimum: 0, maximum: 1}
        device_clock:
          type: object
          additionalProperties: false
          description: The time that passes in the simulated world, where each client has its own device.
          required: [total_ms, dropped_fraction]
          properties:
            total_ms: {$ref: '#/components/schemas/Spread'}
            round_ms: {$ref: '#/components/schemas/Spread'}
            dropped_fraction: {type: number, description: "Of the jobs: dropouts, late ones and surplus ones."}
            staleness:
              type: object
              additionalProperties: false
              description: In async mode.
              required: [mean, p95, max]
              properties: {mean: {type: number}, p95: {type: integer}, max: {type: integer}}
        scaling:
          type: array
          description: The wall clock's median for smaller and larger pools, and for this one.
          items:
            type: object
            additionalProperties: false
            required: [workers, total_ms]
            properties: {workers: {type: integer}, total_ms: {type: number}}
        workers: {$ref: '#/components/schemas/Workers'}
        clients: {$ref: '#/components/schemas/Clients'}
        cost: {$ref: '#/components/schemas/FittedCost'}
        clients_per_round: {$ref: '#/components/schemas/Clients', description: "Those that start. With `overheads`, it is given with a pilot, `flower`, `evaluate` or a fraction."}
        overheads: {$ref: '#/components/schemas/Overheads'}
        evaluate: {$ref: '#/components/schemas/PhasePlan'}
        cores: {type: number, description: If they are known.}
        startup_ms: {type: number, description: "Of the wall clock's total."}
        traffic_bytes:
          type: object
          additionalProperties: false
          description: The models that one trial sends, on average, if their size is known.
          required: [up, down]
          properties: {up: {type: number}, down: {type: number}}
        flower:
          type: object
          additionalProperties: false
          description: These members are as in flower-settings.
          required: [pool_size, at_once, num_cpus, num_gpus, federation_config, driver_cpus]
          properties:
            pool_size: {type: integer}
            at_once: {type: integer}
            num_cpus: {type: integer}
            num_gpus: {type: number}
            init_num_cpus: {type: integer}
            federation_config: {type: string}
            driver_cpus: {type: integer}
            ray_cpus: {type: integer}
            overhead_memory: {type: number}
            object_store_memory: {type: number}
        workload: {$ref: '#/components/schemas/Workload'}
        pilot: {$ref: '#/components/schemas/PilotFit'}
        delays: {$ref: '#/components/schemas/DelaySummary'}
        trials: {$ref: '#/components/schemas/Count'}
        jobs: {$ref: '#/components/schemas/Count', description: Over all trials.}
        seed: {$ref: '#/components/schemas/Seed'}
        first_trial:
          description: "With `events`: what a run that follows them needs besides."
          type: object
          additionalProperties: false
          required: [complete]
          properties:
            complete: {type: boolean, description: "False if `max_events` left jobs out."}
            device_ms: {type: number, description: "If complete: the trial's end on the device clock."}
            buffer: {type: integer, description: "In async mode: the updates in each version."}
        events: {type: array, items: {$ref: '#/components/schemas/Event'}}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    RunWithoutPool:
      type: object
      additionalProperties: false
      required: [training]
      properties:
        pilot: {$ref: '#/components/schemas/Trace', description: "Gives the costs, the overheads and the warm-up, and is the default for the clients, the pool and the cohorts."}
        rows: {$ref: '#/components/schemas/Counts', description: "For each client."}
        split: {$ref: '#/components/schemas/RunSplit'}
        clients: {$ref: '#/components/schemas/Clients', description: "That many equal clients, or the pilot's by `scale`."}
        scale: {$ref: '#/components/schemas/Scale'}
        work: {type: number, exclusiveMinimum: 0, maximum: 1000000, default: 1, description: "Multiplies training's cost for each row, as more local epochs do."}
        balance: {$ref: '#/components/schemas/RunBalance'}
        delays: {$ref: '#/components/schemas/RunDelays'}
        cost: {$ref: '#/components/schemas/Cost', description: "Required without a pilot."}
        training: {$ref: '#/components/schemas/Training'}
        evaluate: {$ref: '#/components/schemas/Evaluation'}
        model_bytes: {$ref: '#/components/schemas/Amount', description: "By default a pilot's."}
        network: {$ref: '#/components/schemas/Network'}
        trials: {type: integer, minimum: 1, maximum: 10000, description: "By default 200, or as few as keep the jobs near 2,000,000."}
        seed: {$ref: '#/components/schemas/Seed'}
    Machine:
      type: object
      additionalProperties: false
      required: [num_cpus]
      description: A kind of machine. What it does not list, it has none of.
      properties:
        name: {type: string, description: "By default `machine-` and its index."}
        num_cpus: {$ref: '#/components/schemas/Amount'}
        num_gpus: {$ref: '#/components/schemas/Amount'}
        memory: {$ref: '#/components/schemas/Amount'}
        gpu_memory:
          description: Of one GPU, or a list with an amount for each.
          oneOf: [{$ref: '#/components/schemas/Amount'}, {type: array, items: {$ref: '#/components/schemas/Amount'}}]
        resources: {$ref: '#/components/schemas/Resources'}
        unified_memory: {type: boolean, description: "As on a node."}
        price_per_hour: {type: number, minimum: 0, maximum: 1.0e+12, description: "Give it for all kinds, or for none to price in GPU-hours or CPU-hours."}
        max_count: {type: integer, minimum: 1, maximum: 100000, default: 64, description: Over all the runs that go side by side.}
        speed: {type: number, minimum: 1.0e-15, maximum: 1.0e+15, default: 1, description: Divides the cost of a job.}
    ClusterPlanRequest:
      type: object
      additionalProperties: false
      required: [run]
      properties:
        machines: {type: array, items: {$ref: '#/components/schemas/Machine'}, minItems: 1, maxItems: 2000}
        slurm: {$ref: '#/components/schemas/Slurm'}
        client: {$ref: '#/components/schemas/Client'}
        reserve: {$ref: '#/components/schemas/Reserve'}
        gpu_memory: {$ref: '#/components/schemas/AddedGpuMemory'}
        uncapped: {type: boolean, default: false, description: "The app calls `fedplan.flower.lift_concurrency_cap()`."}
        run: {$ref: '#/components/schemas/RunWithoutPool'}
        runs: {type: integer, minimum: 1, maximum: 1000000, default: 1}
        deadline_ms: {$ref: '#/components/schemas/Duration', exclusiveMinimum: 0, description: "Above 0, for all runs together."}
        prices: {type: object, additionalProperties: {$ref: '#/components/schemas/Amount'}, description: "On Slurm: of a GPU-hour, or a CPU-hour for a client with no GPU, by GPU type or partition."}
        speeds: {type: object, additionalProperties: {$ref: '#/components/schemas/Amount', minimum: 1.0e-6}, description: "On Slurm: by GPU type or partition."}
        time_margin: {type: number, minimum: 0, maximum: 10, default: 0.2, description: "On Slurm: the share of the run's p95 that `--time` adds to it, besides 5 minutes to start."}
        max_time_ms: {$ref: '#/components/schemas/Duration', exclusiveMinimum: 0, description: "On Slurm: your own cap on one job's `--time`."}
        max_side_by_side: {type: integer, minimum: 1, maximum: 1000000, description: "Your own cap on the runs at a time. Only this throttles a job array."}
        resume: {type: boolean, default: false, description: "The app can go on from a checkpoint, so on Slurm a long run may be a chain of jobs."}
        setup: {type: array, items: {type: string}, description: "Lines of shell that run first on each node. This is the only text of a request that is code."}
        sbatch: {type: array, items: {type: string}, description: "On Slurm: more options for the header, one an entry, such as `--mail-type=END`. One that the plan sets itself is refused."}
        app: {type: string, default: ., description: "The folder that the script gives to `flwr run`."}
        run_configs: {type: array, items: {type: string}, description: "A `--run-config` for each run."}
    ClusterChoice:
      type: object
      additionalProperties: false
      required: [machine, machines_per_run, side_by_side, pool_size, at_once, run_ms, total_ms, price, meets_deadline, ray_cpus, federation_config]
      properties:
        machine: {type: string, description: "The kind's name. On Slurm it is the GPU type, or else `gpu` or `cpu`."}
        partition: {type: string}
        account: {type: string, description: "On Slurm, where it is known or named. The script asks for it."}
        qos: {type: string, description: "On Slurm, where it is known or named. The script asks for it."}
        jobs_per_run: {type: integer, description: "On Slurm: the jobs that a run's p95 and `time_margin` take. It is above 1 only with `resume`."}
        machines_per_run: {type: integer}
        side_by_side: {type: integer}
        pool_size: {type: integer}
        at_once: {type: integer}
        run_ms: {$ref: '#/components/schemas/Spread'}
        total_ms: {$ref: '#/components/schemas/Spread'}
        price: {type: number, description: "Of all runs, in `price_unit`."}
        meets_deadline: {type: boolean}
        overhead_memory: {type: number, description: "The bytes kept beside the clients for Ray's processes, its object store and the driver."}
        ray_cpus: {type: integer, description: "For `ray start --num-cpus` on each machine."}
        federation_config: {type: string, description: "For a Ray that was started with `ray_cpus`."}
        sbatch:
          type: object
          additionalProperties: false
          description: What the job asks Slurm for on each node.
          required: [cpus, gpus, memory, time_ms]
          properties:
            cpus: {type: integer}
            gpus: {type: integer}
            gpu_type: {type: string}
            memory: {type: number, description: In bytes. It is 0 where Slurm does not count memory.}
            time_ms: {type: number}
    ClusterPlan:
      type: object
      additionalProperties: false
      required: [best, choices, rejected, price_unit, runs, warnings, notes]
      properties:
        best: {$ref: '#/components/schemas/ClusterChoice'}
        choices: {type: array, items: {$ref: '#/components/schemas/ClusterChoice'}, description: "`best`, and those that no other beats in both price and time, from the cheapest up."}
        rejected:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [machine, reason]
            properties:
              machine: {type: string}
              partition: {type: string}
              account: {type: string}
              qos: {type: string}
              reason: {type: string}
        workload: {$ref: '#/components/schemas/Workload'}
        price_unit: {enum: [price, gpu-hours, cpu-hours]}
        runs: {type: integer}
        deadline_ms: {type: number}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    Clients: {type: integer, minimum: 1, maximum: 2000000}
    Workers: {type: integer, minimum: 1, maximum: 65536}
    Counts: {type: array, items: {type: integer, minimum: 0}}
    Ms: {type: number, minimum: 0, maximum: 1.0e+12}
    Duration:
      description: Milliseconds, or text such as `250ms`, `2s`, `1.5 min` or `1h30m`.
      oneOf: [{$ref: '#/components/schemas/Ms'}, {type: string}]
    StatsReport:
      type: object
      additionalProperties: false
      properties:
        timings_ms: {$ref: '#/components/schemas/Timings'}
        workers: {$ref: '#/components/schemas/Count', description: "Added to the total, so report each worker once."}
        id:
          type: [string, integer]
          description: At most 200 bytes. A report that repeats one of its run's last 10,000 ids is counted once.
        phases:
          type: array
          description: Records of a trace, with any further fields. Each has at most 256 KiB besides its jobs.
          items: {$ref: '#/components/schemas/TracePhase'}
    Timings:
      type: object
      description: Kept as whole microseconds, so they add exactly.
      additionalProperties: false
      properties:
        execution: {$ref: '#/components/schemas/Duration'}
        setup: {$ref: '#/components/schemas/Duration'}
        gradient_compute: {$ref: '#/components/schemas/Duration'}
        aggregation: {$ref: '#/components/schemas/Duration'}
        local_model_update: {$ref: '#/components/schemas/Duration'}
        model_broadcast: {$ref: '#/components/schemas/Duration'}
        batch_indexing: {$ref: '#/components/schemas/Duration'}
        rpc_request: {$ref: '#/components/schemas/Duration'}
        validation: {$ref: '#/components/schemas/Duration'}
        fed_data_partitioning: {$ref: '#/components/schemas/Duration'}
        fed_worker_computing: {$ref: '#/components/schemas/Duration'}
        fed_gradient_weighting: {$ref: '#/components/schemas/Duration'}
        fed_communication: {$ref: '#/components/schemas/Duration'}
        fed_network: {$ref: '#/components/schemas/Duration'}
        fed_aggregation: {$ref: '#/components/schemas/Duration'}
        he_encryption: {$ref: '#/components/schemas/Duration'}
        he_accumulation: {$ref: '#/components/schemas/Duration'}
        he_partial_decryption: {$ref: '#/components/schemas/Duration'}
        he_decryption: {$ref: '#/components/schemas/Duration'}
    TimingTotals:
      type: object
      minProperties: 19
      additionalProperties: false
      properties:
        execution: {type: number, minimum: 0}
        setup: {type: number, minimum: 0}
        gradient_compute: {type: number, minimum: 0}
        aggregation: {type: number, minimum: 0}
        local_model_update: {type: number, minimum: 0}
        model_broadcast: {type: number, minimum: 0}
        batch_indexing: {type: number, minimum: 0}
        rpc_request: {type: number, minimum: 0}
        validation: {type: number, minimum: 0}
        fed_data_partitioning: {type: number, minimum: 0}
        fed_worker_computing: {type: number, minimum: 0}
        fed_gradient_weighting: {type: number, minimum: 0}
        fed_communication: {type: number, minimum: 0}
        fed_network: {type: number, minimum: 0}
        fed_aggregation: {type: number, minimum: 0}
        he_encryption: {type: number, minimum: 0}
        he_accumulation: {type: number, minimum: 0}
        he_partial_decryption: {type: number, minimum: 0}
        he_decryption: {type: number, minimum: 0}
    StatsForecast:
      type: object
      additionalProperties: false
      required: [run, rounds, rounds_done, elapsed_ms, remaining_ms, jobs_sent, jobs_missing, warnings, notes]
      properties:
        run: {type: [string, 'null'], description: Null for the default run.}
        rounds: {$ref: '#/components/schemas/Count'}
        rounds_done: {$ref: '#/components/schemas/Count'}
        elapsed_ms: {type: number, minimum: 0}
        remaining_ms:
          description: Null until a round after the warm-up has ended.
          oneOf: [{$ref: '#/components/schemas/Spread'}, {type: 'null'}]
        jobs_sent: {$ref: '#/components/schemas/Count', description: "In the phases that the run keeps."}
        jobs_missing: {$ref: '#/components/schemas/Count', description: "Those of them that did not report."}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    ProgressRequest:
      type: object
      additionalProperties: false
      required: [trace]
      properties:
        trace: {$ref: '#/components/schemas/Trace', description: "Of the run so far. It may be empty."}
        rounds: {type: integer, minimum: 1, maximum: 9007199254740991, description: "Of the whole run. By default the trace's."}
    Progress:
      type: object
      additionalProperties: false
      required: [rounds, rounds_done, elapsed_ms, remaining_ms, jobs_sent, jobs_missing, jobs_failed, warm_rounds, round_ms, enough, warnings, notes]
      properties:
        rounds: {type: [integer, 'null'], minimum: 1}
        rounds_done: {$ref: '#/components/schemas/Count'}
        elapsed_ms: {type: number, minimum: 0}
        remaining_ms:
          description: Null with no `rounds`, and until a round after the warm-up has ended.
          oneOf: [{$ref: '#/components/schemas/Spread'}, {type: 'null'}]
        jobs_sent: {$ref: '#/components/schemas/Count'}
        jobs_missing: {$ref: '#/components/schemas/Count', description: "Those that did not report."}
        jobs_failed: {$ref: '#/components/schemas/Count', description: "The missing ones that replied with an error."}
        warm_rounds: {$ref: '#/components/schemas/Count'}
        round_ms: {type: [number, 'null'], minimum: 0, description: "A warm round, at the latest pace."}
        enough: {type: boolean, description: "Whether a pilot has enough warm rounds to stop. It needs the trace's jobs."}
        warnings: {$ref: '#/components/schemas/Warnings'}
        notes: {$ref: '#/components/schemas/Notes'}
    Stats:
      type: object
      additionalProperties: false
      required: [run, since, workers, mode, timings_ms, service]
      properties:
        run: {type: [string, 'null'], description: Null for the default run.}
        since: {type: [string, 'null'], format: date-time, description: When the totals began. Null for a named run with no report.}
        workers: {$ref: '#/components/schemas/Count'}
        mode: {enum: [local, federated], description: "`federated` once `fed_data_partitioning` is above 0."}
        timings_ms: {$ref: '#/components/schemas/TimingTotals'}
        phases: {$ref: '#/components/schemas/Count', description: "All that were reported, kept or not. Left out while there are none."}
        service:
          type: object
          description: This process's own work since it started, by path.
          additionalProperties:
            type: object
            additionalProperties: false
            required: [requests, errors, time_ms]
            properties: {requests: {type: integer}, errors: {type: integer}, time_ms: {type: number}}
    Count: {type: integer, minimum: 0, maximum: 9007199254740991}
    Seed:
      {type: integer, minimum: 0, maximum: 9007199254740991, default: 0,
       description: What a seed draws is the same in each release.}
    Warnings:
      type: array
      description: Why the answer may be unsafe or wrong. docs/warnings.md lists the codes.
      items: {$ref: '#/components/schemas/Remark'}
    Notes:
      type: array
      description: How a sound answer could be better. `strict` ignores them.
      items: {$ref: '#/components/schemas/Remark'}
    Remark:
      type: object
      additionalProperties: false
      required: [code, message]
      properties:
        code: {type: string, description: "Stable, for programs."}
        message: {type: string, description: "What will happen, and what to do about it."}
        pointer: {type: string, description: "A JSON Pointer to the field that it is about, which the request may lack. It is left out if there is no one such field."}
    Problem:
      type: object
      description: RFC 9457.
      additionalProperties: false
      required: [type, title, status, detail, code, pointer]
      properties:
        type: {type: string, description: "`urn:fedplan:problem:` and the code."}
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: What to change.}
        code:
          enum: [invalid_json, unauthorized, forbidden_origin, not_found, method_not_allowed, body_too_large,
                 invalid_request, over_limit, infeasible, pool_empty, no_safe_settings, not_row_federated,
                 bad_topology, ambiguous_unit, deadline_unreachable, internal_error, overloaded, draining,
                 store_unavailable, warned, bad_request, headers_too_large]
        pointer: {type: string, description: "A JSON Pointer to the value at fault, or empty for the whole request."}
        line: {type: integer, description: Of broken JSON.}
        column: {type: integer, description: Of broken JSON.}
        warnings: {$ref: '#/components/schemas/Warnings', description: With the code `warned`.}
