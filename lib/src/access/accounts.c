#include "accounts.h"

#include <stdio.h>
#include <string.h>

bool fp_is_same_name(const char *a, const char *b)
{
    return a && b && strcasecmp(a, b) == 0;
}

bool fp_lists_name(const char *list, const char *name)
{
    for (const char *at = list; name && at && *at; at += *at == ',') {
        const size_t bytes = strcspn(at, ",");
        if (strncasecmp(at, name, bytes) == 0 && name[bytes] == '\0')
            return true;
        at += bytes;
    }
    return false;
}

const fp_slurm_qos *fp_find_slurm_qos(const fp_slurm_accounting *accounting, const char *name)
{
    for (size_t i = 0; name && i < accounting->qos_count; i++) {
        if (fp_is_same_name(accounting->qos[i].name, name))
            return &accounting->qos[i];
    }
    return NULL;
}

static const fp_slurm_association *find_account(const fp_slurm_accounting *accounting,
                                                const char *name)
{
    for (size_t i = 0; name && i < accounting->association_count; i++) {
        const fp_slurm_association *row = &accounting->associations[i];
        if (!row->is_users && fp_is_same_name(row->account, name))
            return row;
    }
    return NULL;
}

static fp_status climb_accounts(fp_slurm_lineage *lineage, const fp_slurm_accounting *accounting,
                                fp_context *context)
{
    const char *name = lineage->rows[0]->account;
    for (const fp_slurm_association *row; (row = find_account(accounting, name));
         name = row->parent) {
        FP_TRY(fp_spend(context, 4 * (int64_t)accounting->association_count));
        if (lineage->count == FP_MAX_ACCOUNT_DEPTH)
            return fp_fail(context, FP_OVER_LIMIT, fp_at("slurm/associations"),
                           "has more than %d accounts above \"%.60s\", or a loop of parents",
                           FP_MAX_ACCOUNT_DEPTH - 2, lineage->rows[0]->account);
        lineage->rows[lineage->count++] = row;
        lineage->reaches_root = fp_is_same_name(row->account, "root");
    }
    return FP_OK;
}

/* A row that sets no list of QOS, or no default one, has its parent's. */
static fp_status list_qos(fp_slurm_lineage *lineage, fp_context *context)
{
    const char *list = NULL, *usual = "normal";
    for (size_t i = lineage->count; i-- > 0;) {
        list = lineage->rows[i]->qos ? lineage->rows[i]->qos : list;
        usual = lineage->rows[i]->default_qos ? lineage->rows[i]->default_qos : usual;
    }
    if (!list)
        return FP_OK;
    FP_TRY(FP_ALLOC(context, lineage->qos, strlen(list) / 2 + 1));
    if (fp_lists_name(list, usual))
        lineage->qos[lineage->qos_count++] = usual;
    for (const char *at = list; *at; at += *at == ',') {
        const size_t bytes = strcspn(at, ",");
        const char *name;
        FP_TRY(fp_format(&name, context, "%.*s", (int)bytes, at));
        if (bytes > 0 && !fp_is_same_name(name, usual))
            lineage->qos[lineage->qos_count++] = name;
        at += bytes;
    }
    return FP_OK;
}

fp_status fp_list_slurm_lineages(fp_slurm_lineage **lineages, size_t *count,
                                 const fp_slurm_accounting *accounting, fp_context *context)
{
    *count = 0;
    for (size_t i = 0; i < accounting->association_count; i++)
        *count += accounting->associations[i].is_users;
    FP_TRY(FP_ALLOC(context, *lineages, *count));
    fp_slurm_lineage *next = *lineages;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < accounting->association_count; i++) {
            const fp_slurm_association *row = &accounting->associations[i];
            if (!row->is_users ||
                fp_is_same_name(row->account, accounting->default_account) != (pass == 0))
                continue;
            *next = (fp_slurm_lineage){.rows = {row}, .count = 1};
            FP_TRY(fp_spend(context, 4 * (int64_t)accounting->association_count));
            FP_TRY(climb_accounts(next, accounting, context));
            FP_TRY(list_qos(next++, context));
        }
    }
    return FP_OK;
}

/* Names for a message, each once, and as many as there is room for. */
typedef struct name_list {
    char text[400];
} name_list;

static void add_name(name_list *list, const char *name)
{
    const size_t bytes = strlen(list->text);
    if (bytes + strlen(name) + 1 < sizeof list->text && !fp_lists_name(list->text, name))
        snprintf(list->text + bytes, sizeof list->text - bytes, "%s%s", bytes ? "," : "", name);
}

fp_status fp_check_slurm_names(const fp_slurm_lineage *lineages, size_t count,
                               const fp_slurm_accounting *accounting, fp_context *context)
{
    name_list accounts = {""}, qos = {""};
    bool has_account = count == 0, has_qos = !accounting->use_qos;
    for (const fp_slurm_lineage *lineage = lineages; lineage < lineages + count; lineage++) {
        FP_TRY(fp_spend(context, 200 * (1 + (int64_t)lineage->qos_count)));
        add_name(&accounts, lineage->rows[0]->account);
        if (accounting->account && !fp_is_same_name(lineage->rows[0]->account, accounting->account))
            continue;
        has_account = true;
        has_qos |= lineage->qos_count == 0;
        for (size_t i = 0; i < lineage->qos_count; i++) {
            add_name(&qos, lineage->qos[i]);
            has_qos |= fp_is_same_name(lineage->qos[i], accounting->use_qos);
        }
    }
    for (size_t i = 0; count == 0 && i < accounting->qos_count; i++) {
        add_name(&qos, accounting->qos[i].name);
        has_qos |= fp_is_same_name(accounting->qos[i].name, accounting->use_qos);
    }
    if (!has_account)
        return fp_fail(context, FP_INVALID, fp_at("slurm/account"),
                       "cannot be \"%.60s\": your accounts are %s", accounting->account,
                       accounts.text);
    if (!has_qos && qos.text[0])
        return fp_fail(context, FP_INVALID, fp_at("slurm/use_qos"),
                       "cannot be \"%.60s\": the QOS that you may use%s are %s",
                       accounting->use_qos, accounting->account ? " with that account" : "",
                       qos.text);
    return FP_OK;
}
