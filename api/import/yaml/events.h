/* libyaml's parser, kept within the request's memory, steps and stop flag. */
#ifndef API_YAML_EVENTS_H
#define API_YAML_EVENTS_H

#include <fedplan/context.h>

#include <yaml.h>

typedef struct api_yaml_events {
    yaml_event_t event; /* the latest */
    yaml_parser_t parser;
    const char *text;
    size_t text_bytes;
    size_t read_bytes;
    size_t charged_bytes;
    fp_context *context;
} api_yaml_events;

/* Close it only if it opened. */
fp_status api_yaml_open(api_yaml_events *events, const char *text, fp_context *context);
fp_status api_yaml_next(api_yaml_events *events);
void api_yaml_close(api_yaml_events *events);

/* Sets an error on the latest event's line, with advice if that line shows a common slip. */
fp_status api_yaml_refuse(const api_yaml_events *events, fp_status status, const char *format, ...)
    FP_PRINTF(3, 4);

#endif
