/*
 * Builds the trees from libyaml's events, with a stack of the lists and maps that are open. An
 * alias shares its anchor's tree, so it costs nothing here. Whoever walks the tree later pays for
 * it in full, though, so each value carries the size and height that it would have if written out,
 * and the limits apply to those.
 */
#include "import/yaml.h"

#include "events.h"
#include "import/text.h"
#include "place.h"
#include "read/json_heap.h"
#include "scalar.h"

#include <string.h>

typedef struct subtree {
    json_t *value;
    size_t bytes; /* its text, and one for each value */
    size_t height;
    size_t line;
} subtree;

typedef struct open_container {
    subtree tree;
    const char *anchor;
    const char *key; /* in a map, the key that waits for its value */
    size_t key_line;
    bool key_merges;
    json_t *merged; /* the maps that `<<` named, in order, or NULL */
} open_container;

typedef struct tree_builder {
    api_yaml *yaml;
    api_yaml_events events;
    fp_context *context;
    json_t *anchors; /* for each name, the list [value, bytes, height] */
    size_t aliased_bytes;
    size_t depth;
    open_container open[API_YAML_MAX_DEPTH + 1]; /* the first is the list of documents */
} tree_builder;

static bool wants_key(const tree_builder *builder)
{
    const open_container *parent = &builder->open[builder->depth];
    return json_is_object(parent->tree.value) && !parent->key;
}

static fp_status set_key(tree_builder *builder, const char *key, bool merges)
{
    open_container *map = &builder->open[builder->depth];
    if (!merges && json_object_get(map->tree.value, key))
        return api_yaml_refuse(&builder->events, FP_INVALID,
                               "has the key \"%.100s\" a second time: remove one, or put a line "
                               "of --- between two documents",
                               key);
    if (strncmp(key, "\xc2\xa0", 2) == 0 || strstr(key, ":\xc2\xa0"))
        return api_yaml_refuse(&builder->events, FP_INVALID, "has a key that lacks its spaces");
    map->key_line = builder->events.event.start_mark.line + 1;
    map->key_merges = merges;
    map->tree.bytes += strlen(key);
    return fp_format(&map->key, builder->context, "%s", key);
}

static fp_status note_merge(tree_builder *builder, open_container *map, json_t *value)
{
    if (!map->merged)
        map->merged = json_array();
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t i = 0; i < count; i++) {
        json_t *source = json_is_array(value) ? json_array_get(value, i) : value;
        if (!json_is_object(source))
            return api_yaml_refuse(&builder->events, FP_INVALID,
                                   "<< must be given a map, or a list of maps");
        json_array_append(map->merged, source);
    }
    map->key = NULL;
    return FP_OK;
}

/* Puts a finished value into the innermost open list or map. */
static fp_status add_value(tree_builder *builder, subtree tree)
{
    open_container *parent = &builder->open[builder->depth];
    json_t *container = parent->tree.value;
    if (builder->depth == 0 && json_is_null(tree.value))
        return FP_OK;
    parent->tree.bytes += tree.bytes;
    if (parent->tree.height <= tree.height)
        parent->tree.height = tree.height + 1;
    if (parent->key_merges)
        return note_merge(builder, parent, tree.value);

    api_yaml_place *place;
    FP_TRY(FP_ALLOC(builder->context, place, 1));
    *place = (api_yaml_place){.earlier = builder->yaml->places,
                              .parent = container,
                              .value = tree.value,
                              .key = parent->key,
                              .index = json_array_size(container),
                              .line = parent->key ? parent->key_line : tree.line};
    builder->yaml->places = place;
    if (parent->key)
        json_object_set_nocheck(container, parent->key, tree.value);
    else
        json_array_append(container, tree.value);
    parent->key = NULL;
    return FP_OK;
}

static void set_anchor(tree_builder *builder, const char *name, subtree tree)
{
    if (name)
        json_object_set_new_nocheck(
            builder->anchors, name,
            json_pack("[OII]", tree.value, (json_int_t)tree.bytes, (json_int_t)tree.height));
}

static fp_status add_scalar(tree_builder *builder)
{
    const yaml_event_t *event = &builder->events.event;
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    const char *anchor = (const char *)event->data.scalar.anchor;
    if (strlen(text) != event->data.scalar.length)
        return api_yaml_refuse(&builder->events, FP_INVALID, "has \\0 in a text: remove it");
    const bool plain = tag ? strcmp(tag, YAML_INT_TAG) == 0 || strcmp(tag, YAML_FLOAT_TAG) == 0 ||
                                 strcmp(tag, YAML_BOOL_TAG) == 0 || strcmp(tag, YAML_NULL_TAG) == 0
                           : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    subtree tree = {.bytes = event->data.scalar.length + 1, .line = event->start_mark.line + 1};
    if (anchor || !wants_key(builder))
        tree.value = plain ? api_yaml_plain_value(text) : json_string_nocheck(text);
    set_anchor(builder, anchor, tree);
    return wants_key(builder) ? set_key(builder, text, plain && strcmp(text, "<<") == 0)
                              : add_value(builder, tree);
}

static fp_status check_room(const tree_builder *builder, size_t height)
{
    if (wants_key(builder))
        return api_yaml_refuse(&builder->events, FP_INVALID, "a key must be text");
    if (builder->depth + height > API_YAML_MAX_DEPTH)
        return api_yaml_refuse(&builder->events, FP_OVER_LIMIT,
                               "is nested more than %d levels deep", API_YAML_MAX_DEPTH);
    return FP_OK;
}

static fp_status add_alias(tree_builder *builder)
{
    const yaml_event_t *event = &builder->events.event;
    const char *name = (const char *)event->data.alias.anchor;
    const json_t *anchor = json_object_get(builder->anchors, name);
    if (!anchor)
        return api_yaml_refuse(&builder->events, FP_INVALID,
                               "*%.100s needs a whole value marked &%.100s above it", name, name);
    const subtree tree = {.value = json_array_get(anchor, 0),
                          .bytes = (size_t)json_integer_value(json_array_get(anchor, 1)),
                          .height = (size_t)json_integer_value(json_array_get(anchor, 2)),
                          .line = event->start_mark.line + 1};
    builder->aliased_bytes += tree.bytes;
    if (builder->aliased_bytes > API_YAML_MAX_ALIASED_BYTES)
        return api_yaml_refuse(&builder->events, FP_OVER_LIMIT,
                               "the aliases so far stand for more than %d MiB: use fewer of them",
                               API_YAML_MAX_ALIASED_BYTES >> 20);
    FP_TRY(fp_spend(builder->context, (int64_t)tree.bytes));
    if (wants_key(builder) && json_is_string(tree.value))
        return set_key(builder, json_string_value(tree.value), false);
    FP_TRY(check_room(builder, tree.height));
    return add_value(builder, tree);
}

static fp_status open_one(tree_builder *builder, json_t *container, const yaml_char_t *anchor)
{
    FP_TRY(check_room(builder, 1));
    open_container *opened = &builder->open[++builder->depth];
    *opened = (open_container){.tree = {.value = container,
                                        .bytes = 1,
                                        .height = 1,
                                        .line = builder->events.event.start_mark.line + 1}};
    return anchor ? fp_format(&opened->anchor, builder->context, "%s", (const char *)anchor)
                  : FP_OK;
}

/* A map's own keys win over merged ones wherever they stand, so the merging waits until its end. */
static fp_status close_one(tree_builder *builder)
{
    const open_container *closed = &builder->open[builder->depth--];
    for (size_t i = 0; i < json_array_size(closed->merged); i++) {
        json_t *source = json_array_get(closed->merged, i);
        FP_TRY(fp_spend(builder->context, 20 * (int64_t)json_object_size(source)));
        json_object_update_missing(closed->tree.value, source);
    }
    set_anchor(builder, closed->anchor, closed->tree);
    return add_value(builder, closed->tree);
}

static fp_status take_event(tree_builder *builder)
{
    const yaml_event_t *event = &builder->events.event;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(builder);
    case YAML_ALIAS_EVENT:
        return add_alias(builder);
    case YAML_SEQUENCE_START_EVENT:
        return open_one(builder, json_array(), event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return open_one(builder, json_object(), event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return close_one(builder);
    default:
        return FP_OK;
    }
}

static fp_status build_documents(void *argument)
{
    tree_builder *builder = argument;
    builder->anchors = json_object();
    builder->yaml->documents = builder->open[0].tree.value = json_array();
    do {
        FP_TRY(api_yaml_next(&builder->events));
        FP_TRY(take_event(builder));
    } while (builder->events.event.type != YAML_STREAM_END_EVENT);
    return FP_OK;
}

fp_status api_read_yaml(api_yaml *yaml, const char *text, fp_context *context)
{
    *yaml = (api_yaml){0};
    tree_builder builder = {.yaml = yaml, .context = context};
    char *clean;
    FP_TRY(api_clean_listing(&clean, text, context));
    FP_TRY(api_yaml_open(&builder.events, clean, context));
    const fp_status status = api_build_json(build_documents, &builder);
    api_yaml_close(&builder.events);
    return status;
}
