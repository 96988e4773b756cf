/*
 * libyaml takes no allocator, and has three cases of quadratic time. So the most that it can
 * allocate is charged in advance, and each case has a limit:
 * - It clears its buffer for white space after each word, however far that buffer has grown.
 * - It compares each %TAG directive with all before it, and copies a prefix for each use.
 * - It visits each open bracket at each token. The tree's limit on depth bounds that one, since
 *   libyaml reads at most 1,024 characters ahead.
 */
#include "events.h"

#include "import/text.h"

#include "import/yaml.h"

#include <stdio.h>
#include <string.h>

enum {
    PARSER_BYTES = 320 << 10, /* its buffers, and the tokens that it reads ahead */
    /* An escape grows by half, and a buffer that doubles is briefly held beside the old one. */
    BYTES_FOR_EACH_BYTE = 5,
    STEPS_FOR_EACH_BYTE = 30,
    MOST_TAG_DIRECTIVES = 100,
};

/* The length of the white space character at `at`, or 0. YAML has three breaks beyond ASCII. */
static size_t blank_bytes(const char *at)
{
    if (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n')
        return 1;
    if (at[0] == '\xc2' && at[1] == '\x85')
        return 2;
    return at[0] == '\xe2' && at[1] == '\x80' && (at[2] == '\xa8' || at[2] == '\xa9') ? 3 : 0;
}

static fp_status refuse_slow_text(const char *text, fp_context *context)
{
    size_t run_bytes = 0;
    size_t directives = 0;
    for (const char *at = text; *at;) {
        const size_t bytes = blank_bytes(at);
        run_bytes = bytes ? run_bytes + bytes : 0;
        if (run_bytes > API_YAML_MAX_BLANK_BYTES)
            return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                           "line %zu: has more than %d bytes of white space in a row: remove them",
                           api_line_at(text, at), API_YAML_MAX_BLANK_BYTES);
        if (*at == '%' && strncmp(at, "%TAG", 4) == 0 && blank_bytes(at + 4) &&
            ++directives > MOST_TAG_DIRECTIVES)
            return fp_fail(context, FP_INVALID, FP_HERE,
                           "line %zu: %%TAG directives are not read: remove them",
                           api_line_at(text, at));
        at += bytes ? bytes : 1;
    }
    return FP_OK;
}

/* One event can span the whole text, so this is where the stop flag is seen in time. */
static int feed_parser(void *argument, unsigned char *buffer, size_t room_bytes, size_t *fed_bytes)
{
    api_yaml_events *events = argument;
    const size_t left_bytes = events->text_bytes - events->read_bytes;
    *fed_bytes = left_bytes < room_bytes ? left_bytes : room_bytes;
    memcpy(buffer, events->text + events->read_bytes, *fed_bytes);
    events->read_bytes += *fed_bytes;
    return fp_check_stop(events->context) == FP_OK;
}

fp_status api_yaml_open(api_yaml_events *events, const char *text, fp_context *context)
{
    *events = (api_yaml_events){.text = text, .text_bytes = strlen(text), .context = context};
    if (events->text_bytes > API_YAML_MAX_BYTES)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "is more than %d MiB of YAML: send only the document that is needed",
                       API_YAML_MAX_BYTES >> 20);
    FP_TRY(fp_spend(context, (int64_t)events->text_bytes * STEPS_FOR_EACH_BYTE));
    FP_TRY(refuse_slow_text(text, context));

    fp_meter *meter = context->arena.meter;
    events->charged_bytes = PARSER_BYTES + events->text_bytes * BYTES_FOR_EACH_BYTE;
    if (meter && !meter->charge(meter, events->charged_bytes))
        return FP_NO_MEMORY;
    if (!yaml_parser_initialize(&events->parser)) {
        api_yaml_close(events);
        return FP_NO_MEMORY;
    }
    yaml_parser_set_input(&events->parser, feed_parser, events);
    return FP_OK;
}

void api_yaml_close(api_yaml_events *events)
{
    yaml_event_delete(&events->event);
    yaml_parser_delete(&events->parser);
    fp_meter *meter = events->context->arena.meter;
    if (meter)
        meter->refund(meter, events->charged_bytes);
}

static const char *advice_for(const char *text, size_t line)
{
    static const struct {
        const char *sign, *advice;
    } slips[] = {
        {"{{", ". It looks like a template: send the output of `helm template`"},
        {"\t", ". YAML is indented with spaces, and a tab stands here"},
        {"\xc2\xa0", ". A no-break space stands here, as in text from a web page: use a space"},
        {"```", ". Remove the ``` lines around the YAML"},
    };
    if (text[0] == '$' || (line <= 2 && memmem(text, strcspn(text, "\n"), "kubectl ", 8)))
        return ". Remove the command above the YAML";
    /* A slip often shows only on the next line, so the line above is searched too. */
    const bool has_line_above = line > 1;
    for (; line > 2 && strchr(text, '\n'); line--)
        text = strchr(text, '\n') + 1;
    size_t line_bytes = strcspn(text, "\n");
    if (has_line_above && text[line_bytes])
        line_bytes += 1 + strcspn(text + line_bytes + 1, "\n");
    for (size_t i = 0; i < FP_COUNT_OF(slips); i++) {
        if (memmem(text, line_bytes, slips[i].sign, strlen(slips[i].sign)))
            return slips[i].advice;
    }
    return "";
}

fp_status api_yaml_refuse(const api_yaml_events *events, fp_status status, const char *format, ...)
{
    char problem[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    const size_t line = events->event.start_mark.line + 1;
    return fp_fail(events->context, status, FP_HERE, "line %zu: %s%s", line, problem,
                   status == FP_INVALID ? advice_for(events->text, line) : "");
}

static fp_status explain_failure(const api_yaml_events *events)
{
    const yaml_parser_t *parser = &events->parser;
    FP_TRY(fp_check_stop(events->context));
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return FP_NO_MEMORY;
    const size_t line = parser->error == YAML_READER_ERROR
                            ? api_line_at(events->text, events->text + parser->problem_offset)
                            : parser->problem_mark.line + 1;
    fp_path begun = FP_HERE;
    if (parser->context && parser->context_mark.line + 1 != line)
        begun = fp_at(" %s from line %zu", parser->context, parser->context_mark.line + 1);
    return fp_fail(events->context, FP_INVALID, FP_HERE, "line %zu: is not YAML: %s%s%s", line,
                   parser->problem, begun.text, advice_for(events->text, line));
}

fp_status api_yaml_next(api_yaml_events *events)
{
    yaml_event_t *event = &events->event;
    yaml_event_delete(event);
    if (!yaml_parser_parse(&events->parser, event))
        return explain_failure(events);
    if (event->type == YAML_DOCUMENT_START_EVENT && event->data.document_start.tag_directives.start)
        return api_yaml_refuse(events, FP_INVALID, "%%TAG directives are not read: remove them");
    return FP_OK;
}
