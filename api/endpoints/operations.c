/* What the process says about itself: the probes, /metrics, /version and its built-in files. */
#include "endpoint.h"

#include <string.h>

/* The probes take any query, since some load balancers add one. */
static fp_status write_state(api_call *call, const char *state)
{
    call->reply->content_type = "application/json";
    api_open_object(call->out, NULL);
    api_write_text(call->out, "status", state);
    api_close_document(call->out);
    return FP_OK;
}

static fp_status answer_healthz(api_call *call, void *request)
{
    (void)request;
    return write_state(call, "ok");
}

static fp_status answer_readyz(api_call *call, void *request)
{
    (void)request;
    if (atomic_load(&call->host->draining))
        return api_fail(call, API_DRAINING, "this replica is stopping: use another");
    return write_state(call, "ready");
}

static fp_status answer_metrics(api_call *call, void *request)
{
    (void)request;
    call->reply->content_type = "text/plain; version=0.0.4; charset=utf-8";
    call->host->write_metrics(call->host, call->out);
    return FP_OK;
}

static fp_status answer_version(api_call *call, void *request)
{
    (void)request;
    api_write_text(call->out, "name", "fedplan");
    api_write_text(call->out, "version", FEDPLAN_VERSION);
    return FP_OK;
}

static fp_status answer_file(api_call *call, void *request)
{
    (void)request;
    const size_t path_bytes = strcspn(call->target, "?");
    for (const api_file *file = call->host->files; file->path; file++) {
        if (strlen(file->path) == path_bytes && memcmp(file->path, call->target, path_bytes) == 0) {
            call->reply->content_type = file->content_type;
            api_buffer_add(call->out, file->bytes, file->byte_count);
            return FP_OK;
        }
    }
    return api_fail(call, API_NOT_FOUND, "there is no such file: the dashboard is at /");
}

const api_endpoint api_healthz = {.answer = answer_healthz, .own_format = true};
const api_endpoint api_readyz = {.answer = answer_readyz, .own_format = true};
const api_endpoint api_metrics = {.answer = answer_metrics, .own_format = true};
const api_endpoint api_version = {.answer = answer_version, .no_warnings = true};
const api_endpoint api_static_file = {.answer = answer_file, .own_format = true};
