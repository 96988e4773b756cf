openapi: 3.1.0
info:
  title: fedplan
  version: 0.1.0
  summary: Plans federated-learning and parameter-server runs.
  description: |
    - A body is read as JSON whatever its Content-Type. A leading byte-order mark is fine.
    - `100`, `100.0` and `1e2` are the same count, and counts go up to 2^53-1.
    - `null` is the same as leaving a field out, but a `null` cluster or topology is refused.
    - Names of schemes, types and strategies match in any letter case, and with `-` or `_`.
    - An unknown or repeated field is refused. A field that the chosen scheme or type does not use
      earns the warning `ignored_field`.
    - The same request gives the same bytes, unless it asks about this machine or /stats.
    - Each GET also answers HEAD, and each path answers OPTIONS.
servers:
  - url: .
security: [{}, {token: []}]
paths:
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
      summary: Reset the totals, forget their ids, and remove a named run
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
    Run:
      {name: run, in: query, schema: {type: string, minLength: 1, maxLength: 200},
       description: "Keeps one experiment's totals apart from the default run's. At most 200 bytes, and 1,000 runs."}
  headers:
    Warnings:
      description: The warnings' codes, separated by commas, when the body has no place for them.
      schema: {type: string}
  responses:
    Problem:
      description: |
        400 is broken JSON, 401 a missing token, 403 another site's write, 413 a body too large,
        422 a value that is wrong, infeasible or over a limit, and 503 a reason to try again.
      headers:
        Retry-After: {description: Seconds to wait after a 503., schema: {type: integer}}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
  schemas:
    StatsReport:
      type: object
      additionalProperties: false
      properties:
        timings_ms: {$ref: '#/components/schemas/Timings'}
        workers: {$ref: '#/components/schemas/Count', description: "Added to the total, so report each worker once."}
        id:
          type: [string, integer]
          description: At most 200 bytes. A report that repeats one of its run's last 10,000 ids is counted once.
    Timings:
      type: object
      description: Kept as whole microseconds, so they add exactly. One report's timing is at most 1e12 ms.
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
    Stats:
      type: object
      additionalProperties: false
      required: [run, since, workers, mode, timings_ms, service]
      properties:
        run: {type: [string, 'null'], description: Null for the default run.}
        since: {type: [string, 'null'], format: date-time, description: When the totals began. Null for a named run with no report.}
        workers: {$ref: '#/components/schemas/Count'}
        mode: {enum: [local, federated], description: "`federated` once `fed_data_partitioning` is above 0."}
        timings_ms: {$ref: '#/components/schemas/Timings', minProperties: 19}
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
      items:
        type: object
        additionalProperties: false
        required: [code, message]
        properties:
          code: {type: string, description: "Stable, for programs."}
          message: {type: string, description: "What will happen, and what to do about it."}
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
                 bad_topology, internal_error, overloaded, draining, store_unavailable]
        pointer: {type: string, description: "A JSON Pointer to the value at fault, or empty for the whole request."}
        line: {type: integer, description: Of broken JSON.}
        column: {type: integer, description: Of broken JSON.}
