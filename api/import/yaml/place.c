#include "place.h"

#include "import/yaml.h"

#include <stdlib.h>
#include <string.h>

/* Copies the pointer's next step without its escapes, and returns the rest of the pointer. */
static const char *take_step(fp_path *step, const char *pointer)
{
    size_t used_bytes = 0;
    for (pointer++; *pointer && *pointer != '/'; pointer++) {
        char letter = *pointer;
        if (letter == '~' && pointer[1])
            letter = *++pointer == '1' ? '/' : '~';
        if (used_bytes + 1 < sizeof step->text)
            step->text[used_bytes++] = letter;
    }
    step->text[used_bytes] = '\0';
    return pointer;
}

static const api_yaml_place *find_child(const api_yaml *yaml, const json_t *parent,
                                        const char *step)
{
    const size_t index = strtoul(step, NULL, 10);
    for (const api_yaml_place *place = yaml->places; place; place = place->earlier) {
        if (place->parent == parent &&
            (place->key ? strcmp(place->key, step) == 0 : place->index == index))
            return place;
    }
    return NULL;
}

size_t api_yaml_line(const api_yaml *yaml, const json_t *root, const char *pointer)
{
    size_t line = 1;
    for (const api_yaml_place *place = yaml->places; place; place = place->earlier) {
        if (place->value == root)
            line = place->line;
    }
    while (*pointer == '/') {
        fp_path step;
        pointer = take_step(&step, pointer);
        const api_yaml_place *child = find_child(yaml, root, step.text);
        if (!child)
            break;
        root = child->value;
        line = child->line;
    }
    return line;
}

/* "/limits/nvidia.com~1gpu" as "limits.nvidia.com/gpu". */
static fp_path dotted(const char *pointer)
{
    fp_path name = FP_HERE;
    while (*pointer == '/') {
        fp_path step;
        pointer = take_step(&step, pointer);
        name = fp_at("%s%s%s", name.text, name.text[0] ? "." : "", step.text);
    }
    return name;
}

fp_status api_place_yaml_error(fp_status status, const api_yaml *yaml, const json_t *root,
                               fp_context *context)
{
    if (status == FP_OK || !yaml->documents)
        return status;
    const fp_error error = context->error;
    return fp_fail(context, status, FP_HERE, "line %zu: %s %s",
                   api_yaml_line(yaml, root, error.pointer),
                   error.pointer[0] ? dotted(error.pointer).text : "the document", error.message);
}
