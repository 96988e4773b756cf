/*
 * From JSON to a struct, by a table of its fields. Decoding checks types and names; ranges are the
 * library's to check. An error's pointer is relative to the value, and each caller puts its own
 * place in front.
 */
#ifndef API_DECODE_H
#define API_DECODE_H

#include "number_text.h"
#include "spans.h"

#include <fedplan/context.h>

#include <jansson.h>

typedef struct api_field api_field;

/* A list of these ends with a NULL name. A value's first name is the one that replies use. */
typedef struct api_choice {
    const char *name;
    unsigned value;
} api_choice;

typedef struct api_schema {
    const char *name; /* of its component in openapi.yaml */
    const api_field *fields;
    size_t field_count; /* at most 64 */
    size_t struct_bytes;
    const void *defaults; /* a struct to start from, or NULL for zeros */
    bool open;            /* another tool's document, whose other fields are skipped */
} api_schema;

/* `member` is the field's place in the struct. `value` is never NULL. */
typedef fp_status api_decoder(void *member, json_t *value, const api_field *field,
                              fp_context *context);

struct api_field {
    const char *name;
    size_t offset;
    api_decoder *decode;

    const char *alias;
    bool required;
    bool refuses_null; /* otherwise null is the same as leaving the field out */
    size_t given;      /* API_GIVEN: a bool to set when the field is there */

    /* A field with only_for applies, and is required, only under those values of the selector. */
    bool selects;
    unsigned only_for; /* API_BIT(value) | ... */

    const api_choice *choices;
    const api_schema *schema; /* of the object, or of the objects inside */
    api_decoder *decode_item; /* a list's */
    size_t item_bytes;
    size_t count_offset;
    /*
     * Lets a list of such numbers skip the tree and `decode_item`: see number_lists.h. `decode`
     * must then get its entries through api_decode_list or api_numbers_of.
     */
    api_number_type numbers;
    bool in_pieces; /* a large string or list skips the tree too: see api_find_unparsed */
};

#define API_BIT(value) (1U << (value))
#define API_GIVEN(type, member) (1 + API_OFFSET(type, member, bool))

/*
 * Defines a schema, and NAME_target for the struct that it fills, by which the macros below check
 * a member's type. `static` may stand in front.
 */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members
#define API_SCHEMA(schema_name, component, type, table, ...)           \
    const api_schema schema_name = {.name = (component),               \
                                    .fields = (table),                 \
                                    .field_count = FP_COUNT_OF(table), \
                                    .struct_bytes = sizeof(type),      \
                                    __VA_ARGS__};                      \
    typedef type schema_name##_target

/* For a header, when a schema is shared between files. */
#define API_DECLARE_SCHEMA(schema_name, type) \
    extern const api_schema schema_name;      \
    typedef type schema_name##_target

/* offsetof, which compiles only if the member has that type. */
#define API_OFFSET(type, member, member_type) \
    _Generic(((type *)0)->member, member_type : offsetof(type, member))

#define API_TYPED(key, type, member, member_type, decoder, ...)                              \
    {                                                                                        \
        .name = (key), .offset = API_OFFSET(type, member, member_type), .decode = (decoder), \
        __VA_ARGS__                                                                          \
    }

/* A member of any type, with a decoder of the endpoint's own. */
#define API_FIELD(key, type, member, decoder, ...)                                        \
    {                                                                                     \
        .name = (key), .offset = offsetof(type, member), .decode = (decoder), __VA_ARGS__ \
    }

/* The same check for a pointer, which may point to const. */
#define API_POINTER_OFFSET(type, member, target_type) \
    _Generic(((type *)0)->member, target_type * : offsetof(type, member), const target_type * : offsetof(type, member))

/* A pointer and a size_t, filled by a decoder that writes one `item_type`. */
#define API_LIST(key, type, member, count_member, item_type, decoder, ...)                    \
    {                                                                                         \
        .name = (key), .offset = API_POINTER_OFFSET(type, member, item_type),                 \
        .decode = api_decode_list, .decode_item = (decoder), .item_bytes = sizeof(item_type), \
        .count_offset = API_OFFSET(type, count_member, size_t), __VA_ARGS__                   \
    }

#define API_COUNT(key, type, member, ...) \
    API_TYPED(key, type, member, int64_t, api_decode_count, __VA_ARGS__)
#define API_REAL(key, type, member, ...) \
    API_TYPED(key, type, member, double, api_decode_real, __VA_ARGS__)
#define API_FLAG(key, type, member, ...) \
    API_TYPED(key, type, member, bool, api_decode_flag, __VA_ARGS__)
#define API_TEXT(key, type, member, ...) \
    API_TYPED(key, type, member, const char *, api_decode_text, __VA_ARGS__)
/* An enum with no negative value. */
#define API_CHOICE(key, type, member, names, ...) \
    API_TYPED(key, type, member, unsigned, api_decode_choice, .choices = (names), __VA_ARGS__)
/* Left as it is, for the endpoint to look at. */
#define API_JSON(key, type, member, ...) \
    API_TYPED(key, type, member, json_t *, api_decode_json, __VA_ARGS__)
/* A struct inside the struct. Left out, it keeps the outer defaults. */
#define API_OBJECT(key, type, member, inner, ...) \
    API_TYPED(key, type, member, inner##_target, api_decode_inner, .schema = &inner, __VA_ARGS__)
/* A pointer to a struct. Left out, it stays NULL. */
#define API_POINTER(key, type, member, inner, ...)                                 \
    {                                                                              \
        .name = (key), .offset = API_POINTER_OFFSET(type, member, inner##_target), \
        .decode = api_decode_pointer, .schema = &inner, __VA_ARGS__                \
    }

#define API_COUNTS(key, type, member, count_member, ...)                 \
    API_LIST(key, type, member, count_member, int64_t, api_decode_count, \
             .numbers = API_NUMBERS_INT64, __VA_ARGS__)
#define API_REALS(key, type, member, count_member, ...)                \
    API_LIST(key, type, member, count_member, double, api_decode_real, \
             .numbers = API_NUMBERS_DOUBLE, __VA_ARGS__)
#define API_OBJECTS(key, type, member, count_member, inner, ...)                                  \
    API_LIST(key, type, member, count_member, inner##_target, api_decode_inner, .schema = &inner, \
             __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

/* The first five do not look at `field`, so it may be NULL. */
api_decoder api_decode_count, api_decode_real, api_decode_flag, api_decode_text, api_decode_json;
api_decoder api_decode_choice, api_decode_inner, api_decode_pointer;
/* An empty list gives a pointer that is not NULL, so it can be told from one left out. */
api_decoder api_decode_list;
/* The array that an empty list stands in for, or NULL if the value is what it seems. */
const api_numbers *api_numbers_of(const json_t *value);
/* Likewise for a field `in_pieces`: its text in the body, with its quotes or brackets, unchecked.
 */
bool api_find_unparsed(api_span *text, const json_t *value);

fp_status api_decode_object(void *target, json_t *value, const api_schema *schema,
                            fp_context *context);
/* The same with no defaults: what the object leaves out keeps the value that it has. */
fp_status api_decode_members(void *target, json_t *value, const api_schema *schema,
                             fp_context *context);

/* Says `must be <wanted>, not <what the value is>`. */
void api_set_type_error(fp_context *context, const json_t *value, const char *wanted);
#define api_wrong_type(context, value, wanted) \
    (api_set_type_error(context, value, wanted), FP_INVALID)

const char *api_choice_name(const api_choice *choices, unsigned value);

#endif
