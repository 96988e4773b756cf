#include "routing.h"

#include "read/suggest.h"

#include <stdio.h>
#include <string.h>

static bool has_path(const api_route *route, const char *target)
{
    const char *path = route->path;
    for (; *path && *path != '{' && *path == *target; path++)
        target++;
    return *path == '{' || (*path == '\0' && (*target == '\0' || *target == '?'));
}

const api_route *api_find_route(const char *method, const char *target)
{
    if (strcmp(method, "HEAD") == 0)
        method = "GET";
    for (const api_route *route = api_routes; route < api_routes + api_route_count; route++) {
        if (has_path(route, target) && strcmp(route->method, method) == 0)
            return route;
    }
    return NULL;
}

static void refuse_path(api_reply *reply, const char *target)
{
    char path[64];
    snprintf(path, sizeof path, "%.*s", (int)strcspn(target, "?"), target);
    api_suggester suggester = {.typed = path};
    for (size_t i = 0; i < api_route_count; i++) {
        if (api_routes[i].access != API_ACCESS_PAGE)
            api_offer_name(&suggester, api_routes[i].path);
    }
    char detail[192];
    if (suggester.nearest)
        snprintf(detail, sizeof detail, "there is no %s: did you mean %s?", path,
                 suggester.nearest);
    else
        snprintf(detail, sizeof detail, "there is no %s: /openapi.yaml lists the paths", path);
    api_refuse(reply, API_NOT_FOUND, detail);
}

void api_answer_unrouted(api_reply *reply, const char *method, const char *target)
{
    char allow[sizeof reply->allow] = "";
    for (const api_route *route = api_routes; route < api_routes + api_route_count; route++) {
        if (!has_path(route, target))
            continue;
        const size_t used_bytes = strlen(allow);
        snprintf(allow + used_bytes, sizeof allow - used_bytes, "%s%s%s", used_bytes ? ", " : "",
                 route->method, strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
    }
    if (!allow[0]) {
        refuse_path(reply, target);
    } else if (strcmp(method, "OPTIONS") == 0) {
        reply->status = 204;
    } else {
        char detail[128];
        snprintf(detail, sizeof detail, "this path takes %s, not %.20s", allow, method);
        api_refuse(reply, API_METHOD_NOT_ALLOWED, detail);
    }
    memcpy(reply->allow, allow, sizeof allow);
}
