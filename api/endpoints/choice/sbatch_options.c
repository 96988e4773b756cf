/*
 * sbatch lets a later option replace an earlier one, and takes any short form of a long name that
 * is not ambiguous. So each entry is split into one name and one value, and the value is written in
 * quotes where sbatch would otherwise read a second option out of it.
 */
#include "sbatch_options.h"

#include "shell.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_OPTIONS = 100,
    MOST_OPTION_BYTES = 4000,
};

typedef enum option_role {
    PLANNED,
    PLANNED_IF_ACCOUNT,
    PLANNED_IF_QOS,
    PLANNED_IF_RESUME,
    PLANNED_IF_AVOIDING,
    NARROWS_NODES, /* the plan did not count on it */
    HARMLESS,
} option_role;

static const char by_client[] = "change \"client\" or \"reserve\"";
static const char by_plan[] = "the plan chooses the nodes and tasks";

/* Of several whose names start alike, a typed part of a name is taken for the first. */
static const struct known_option {
    const char *name;
    char letter;
    option_role role;
    const char *instead;
} known_options[] = {
    {"partition", 'p', PLANNED, "name it as slurm.partition"},
    {"time", 't', PLANNED, "set \"max_time_ms\" or \"time_margin\""},
    {"time-min", 0, PLANNED, "set \"max_time_ms\" or \"time_margin\""},
    {"array", 'a', PLANNED, "set \"runs\" and \"max_side_by_side\""},
    {"output", 'o', PLANNED, "each run has its own log, in the folder that sbatch is run in"},
    {"nodes", 'N', PLANNED, by_plan},
    {"ntasks", 'n', PLANNED, by_plan},
    {"ntasks-per-node", 0, PLANNED, by_plan},
    {"ntasks-per-gpu", 0, PLANNED, by_plan},
    {"tasks-per-node", 0, PLANNED, by_plan},
    {"cpus-per-task", 'c', PLANNED, by_client},
    {"cpus-per-gpu", 0, PLANNED, by_client},
    {"mincpus", 0, PLANNED, by_client},
    {"mem", 0, PLANNED, by_client},
    {"mem-per-cpu", 0, PLANNED, by_client},
    {"mem-per-gpu", 0, PLANNED, by_client},
    {"gres", 0, PLANNED, by_client},
    {"gpus", 'G', PLANNED, by_client},
    {"gpus-per-node", 0, PLANNED, by_client},
    {"gpus-per-socket", 0, PLANNED, by_client},
    {"gpus-per-task", 0, PLANNED, by_client},
    {"tres-per-task", 0, PLANNED, by_client},
    {"wrap", 0, PLANNED, "put commands into \"setup\""},
    {"account", 'A', PLANNED_IF_ACCOUNT, "name it as slurm.account"},
    {"qos", 'q', PLANNED_IF_QOS, "name it as slurm.use_qos"},
    {"requeue", 0, PLANNED_IF_RESUME, "\"resume\" needs it"},
    {"no-requeue", 0, PLANNED_IF_RESUME, "\"resume\" needs a job that can be requeued"},
    {"signal", 0, PLANNED_IF_RESUME, "\"resume\" needs it"},
    {"open-mode", 0, PLANNED_IF_RESUME, "\"resume\" needs it"},
    {"exclude", 'x', PLANNED_IF_AVOIDING, "leave those nodes out of slurm.nodes"},
    {"exclusive", 0, NARROWS_NODES, NULL},
    {"constraint", 'C', NARROWS_NODES, NULL},
    {"nodelist", 'w', NARROWS_NODES, NULL},
    {"nodefile", 'F', NARROWS_NODES, NULL},
    {"reservation", 0, NARROWS_NODES, NULL},
    {"clusters", 'M', NARROWS_NODES, NULL},
    {"hint", 0, NARROWS_NODES, NULL},
    {"threads-per-core", 0, NARROWS_NODES, NULL},
    {"job-name", 'J', HARMLESS, NULL},
};

/* sbatch reads what follows one of these as more options. */
static const char letters_with_no_value[] = "hHOQsvVW";

typedef struct option {
    const char *name; /* with its dashes */
    size_t name_bytes;
    char value[MOST_OPTION_BYTES + 1];
} option;

static bool is_long(const option *split)
{
    return split->name[1] == '-';
}

/* Takes --name, --name=value, --name value, -x and -x value. False for anything else. */
static bool split_option(option *split, const char *text)
{
    text += strspn(text, " \t");
    if (strncmp(text, "#SBATCH", strlen("#SBATCH")) == 0)
        text += strlen("#SBATCH") + strspn(text + strlen("#SBATCH"), " \t");
    if (text[0] != '-' || !isalpha((unsigned char)text[text[1] == '-' ? 2 : 1]))
        return false;
    split->name = text;
    split->name_bytes = is_long(split) ? strspn(text, "-_abcdefghijklmnopqrstuvwxyz0123456789") : 2;
    const char *value = text + split->name_bytes;
    if (is_long(split) && *value && !strchr("= \t", *value))
        return false;
    value += is_long(split) && *value == '=';
    value += strspn(value, " \t");
    size_t bytes = strlen(value);
    while (bytes > 0 && isspace((unsigned char)value[bytes - 1]))
        bytes--;
    const bool quoted = bytes >= 2 && strchr("\"'", *value) && value[bytes - 1] == *value;
    bytes -= quoted ? 2 : 0;
    if (bytes > MOST_OPTION_BYTES)
        return false;
    memcpy(split->value, value + quoted, bytes);
    split->value[bytes] = '\0';
    const bool has_second = !quoted && (strstr(split->value, " -") || strstr(split->value, "\t-") ||
                                        (*value == '-' && isblank((unsigned char)value[-1])));
    return !has_second && !strpbrk(split->value, "\r\n") &&
           (is_long(split) || bytes == 0 || !strchr(letters_with_no_value, text[1]));
}

static const struct known_option *find_known(const option *split)
{
    for (size_t i = 0; i < FP_COUNT_OF(known_options); i++) {
        const struct known_option *known = &known_options[i];
        if (is_long(split) ? strncmp(known->name, split->name + 2, split->name_bytes - 2) == 0
                           : known->letter == split->name[1])
            return known;
    }
    return NULL;
}

static bool is_planned(option_role role, const api_choice_answer *answer)
{
    const fp_slurm_offer *offer = &answer->slurm->offers[answer->plan.best.kind];
    return role == PLANNED || (role == PLANNED_IF_ACCOUNT && offer->account) ||
           (role == PLANNED_IF_QOS && offer->qos) ||
           (role == PLANNED_IF_RESUME && answer->request->resume) ||
           (role == PLANNED_IF_AVOIDING && answer->slurm->avoided_count > 0);
}

static fp_status check_option(const char *text, const api_choice_answer *answer,
                              fp_context *context)
{
    option split;
    if (!split_option(&split, text))
        return fp_fail(
            context, FP_INVALID, FP_HERE,
            "must be one option of sbatch on one line, such as \"--mail-type=END\", with "
            "a value of up to %d bytes",
            MOST_OPTION_BYTES);
    const struct known_option *known = find_known(&split);
    if (known && is_planned(known->role, answer))
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "is --%s, which would change what the plan sets itself: %s", known->name,
                       known->instead);
    if (!known || (known->role != NARROWS_NODES && known->role != PLANNED_IF_AVOIDING))
        return FP_OK;
    return fp_warn_at(context, FP_HERE, FP_CODE(constraint_not_applied),
                      "The plan does not count on --%s, so the job may wait for nodes that it "
                      "cannot have, or cost more. List only the nodes that it leaves.",
                      known->name);
}

fp_status api_check_sbatch_options(const api_choice_answer *answer, fp_context *context)
{
    const api_choice_request *request = answer->request;
    if (request->sbatch_count > MOST_OPTIONS)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("sbatch"),
                       "has %zu options, and the limit is %d", request->sbatch_count, MOST_OPTIONS);
    for (size_t i = 0; i < request->sbatch_count; i++)
        FP_TRY_IN(context, fp_at("sbatch/%zu", i),
                  check_option(request->sbatch[i], answer, context));
    return FP_OK;
}

bool api_has_sbatch_option(const api_choice_request *request, const char *name)
{
    option split;
    for (size_t i = 0; i < request->sbatch_count; i++) {
        const struct known_option *known =
            split_option(&split, request->sbatch[i]) ? find_known(&split) : NULL;
        if (known && strcmp(known->name, name) == 0)
            return true;
    }
    return false;
}

static bool needs_quotes(const char *value)
{
    for (; *value; value++) {
        if ((unsigned char)*value <= ' ' || strchr("\"'#\\\x7f", *value))
            return true;
    }
    return false;
}

void api_write_sbatch_options(api_buffer *out, const api_choice_request *request)
{
    option split;
    for (size_t i = 0; i < request->sbatch_count && split_option(&split, request->sbatch[i]); i++) {
        api_buffer_print(out, "#SBATCH %.*s", (int)split.name_bytes, split.name);
        if (split.value[0])
            api_buffer_add_text(out, is_long(&split) ? "=" : " ");
        if (needs_quotes(split.value))
            api_sbatch_value(out, split.value);
        else
            api_buffer_add_text(out, split.value);
        api_buffer_add_text(out, "\n");
    }
}
