#include "accounting.h"

#include "import/text.h"
#include "limit_columns.h"
#include "records.h"

#include <stdlib.h>

/* Whose associations are wanted. */
typedef struct owner {
    const char *user;
    const char *cluster;
} owner;

static const char blanks[] = " \t\r\n";

/* A form or a shell gives an empty text for what it does not have. */
static const char *unless_blank(const char *text)
{
    return text && text[strspn(text, blanks)] ? text : NULL;
}

static fp_status read_name(const char **name, const char *text, fp_context *context)
{
    *name = NULL;
    if (!unless_blank(text))
        return FP_OK;
    text = api_after_spaces(text + strspn(text, blanks));
    const size_t bytes = strcspn(text, " \t\r\n,|");
    if (unless_blank(text + bytes) || bytes == 0 || bytes > API_SLURM_MAX_NAME_BYTES)
        return fp_fail(context, FP_INVALID, FP_HERE, "must be one name, not \"%.60s\"", text);
    return fp_format(name, context, "%.*s", (int)bytes, text);
}

static fp_status read_user(const char **user, const char **default_account, const char *text,
                           fp_context *context)
{
    if (!unless_blank(text) || (!strchr(text, '|') && !strstr(text, "Def Acct")))
        return read_name(user, text, context);
    api_slurm_table table = {.command = "sacctmgr -P show user $USER",
                             .key = "User",
                             .sign = strstr(text, "Def Acct") ? "Def Acct" : NULL};
    FP_TRY(api_open_slurm_table(&table, text, context));
    for (bool found;;) {
        FP_TRY(api_next_slurm_row(&found, &table, context));
        if (!found)
            break;
        const char *name = api_slurm_cell(&table, "User");
        if (*user && name && strcmp(*user, name) != 0)
            return fp_fail(context, FP_INVALID, FP_HERE,
                           "line %zu: lists a second user: give the output of `%s`, or your name",
                           table.line, table.command);
        *user = name ? name : *user;
        *default_account = api_slurm_cell(&table, "Def Acct");
    }
    if (*user)
        return FP_OK;
    return fp_fail(context, FP_INVALID, FP_HERE,
                   "lists no user, so Slurm's database does not know you. If the cluster runs jobs "
                   "all the same, leave sacctmgr's listings out");
}

/* A listing with a format of its own may leave out the very limit that would hold a job back. */
static fp_status note_missing_column(const api_slurm_table *table, const char *const *headings,
                                     fp_context *context)
{
    for (; *headings; headings++) {
        if (api_slurm_column(&table->headings, *headings) == API_SLURM_MAX_COLUMNS)
            return fp_note(context, FP_HERE, FP_CODE(limits_unknown),
                           "The listing has no column %s, so such limits are not known. Give the "
                           "output of `%s`.",
                           *headings, table->command);
    }
    return FP_OK;
}

static bool has_flag(const api_slurm_table *table, const char *flag)
{
    const char *flags = api_slurm_cell(table, "Flags");
    return flags && strcasestr(flags, flag);
}

static fp_status read_qos_row(fp_slurm_qos *qos, const api_slurm_table *table, fp_context *context)
{
    const char *factor = api_slurm_cell(table, "UsageFactor");
    *qos = (fp_slurm_qos){.name = api_slurm_cell(table, "Name"),
                          .usage_factor = factor ? strtod(factor, NULL) : 0,
                          .preempts = api_slurm_cell(table, "Preempt"),
                          .preemption = api_slurm_preemption(api_slurm_cell(table, "PreemptMode")),
                          .overrides_partition_qos = has_flag(table, "OverPartQOS"),
                          .lifts_max_time = has_flag(table, "PartitionTimeLimit"),
                          .lifts_max_nodes = has_flag(table, "PartitionMaxNodes"),
                          .lifts_min_nodes = has_flag(table, "PartitionMinNodes"),
                          .needs_reservation = has_flag(table, "RequiresReservation")};
    if (!qos->name)
        return fp_fail(context, FP_INVALID, FP_HERE, "line %zu: has no Name", table->line);
    return api_read_slurm_limits(&qos->limits, table, has_flag(table, "Relative"), context);
}

static fp_status read_qos(fp_slurm_accounting *accounting, const char *text, fp_context *context)
{
    static const char *const usual[] = {"MaxWall",     "MaxTRES", "MaxTRESPU", "MaxJobsPU",
                                        "MaxSubmitPU", "GrpTRES", NULL};
    api_slurm_table table = {.command = "sacctmgr -P show qos", .key = "Name"};
    FP_TRY(api_open_slurm_table(&table, text, context));
    fp_slurm_qos *qos;
    FP_TRY(FP_ALLOC(context, qos,
                    table.most_rows < FP_MAX_SLURM_QOS ? table.most_rows : FP_MAX_SLURM_QOS));
    accounting->qos = qos;
    for (bool found;;) {
        FP_TRY(api_next_slurm_row(&found, &table, context));
        if (!found)
            return note_missing_column(&table, usual, context);
        if (accounting->qos_count == FP_MAX_SLURM_QOS)
            return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                           "has more than %d QOS, which is the limit", FP_MAX_SLURM_QOS);
        FP_TRY(read_qos_row(&qos[accounting->qos_count++], &table, context));
    }
}

static const api_slurm_table association_table = {
    .command = "sacctmgr -P show assoc format=Cluster,Account,User,Partition,ParentName,GrpJobs,"
               "GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,GrpTRESRunMins,MaxJobs,MaxTRES,"
               "MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,QOS,DefaultQOS",
    .key = "Account",
    .sign = "User"};

static bool differs(const char *a, const char *b)
{
    return a && b && strcasecmp(a, b) != 0;
}

/* Fills in what the request left out, where the listing has only one user or cluster to take. */
static fp_status find_owner(owner *whose, size_t *rows, const char *text, fp_context *context)
{
    const owner named = *whose;
    api_slurm_table table = association_table;
    FP_TRY_IN(context, fp_at("associations"), api_open_slurm_table(&table, text, context));
    size_t own_rows = 0;
    for (bool found;;) {
        FP_TRY_IN(context, fp_at("associations"), api_next_slurm_row(&found, &table, context));
        if (!found)
            break;
        const char *user = api_slurm_cell(&table, "User");
        const char *cluster = api_slurm_cell(&table, "Cluster");
        *rows += !user;
        if (!user || differs(cluster, named.cluster) ||
            (named.user ? differs(user, named.user) : !differs(user, "root")))
            continue;
        if (differs(user, whose->user))
            return fp_fail(context, FP_INVALID, fp_at("user"),
                           "is required, since \"associations\" lists several users: give your "
                           "name, or the output of `sacctmgr -P show user $USER`");
        if (differs(cluster, whose->cluster))
            return fp_fail(context, FP_INVALID, fp_at("cluster"),
                           "is required, since you have associations on both \"%.60s\" and "
                           "\"%.60s\": give the ClusterName of `scontrol show config`",
                           whose->cluster, cluster);
        *whose = (owner){user, cluster};
        own_rows++;
    }
    *rows += own_rows;
    if (own_rows > 0)
        return FP_OK;
    return fp_fail(
        context, FP_INVALID, fp_at("user"),
        "has no association in \"associations\"%s%.60s%s. Check the name. If the cluster "
        "runs jobs without one, leave sacctmgr's listings out",
        named.cluster ? " on the cluster \"" : "", named.cluster ? named.cluster : "",
        named.cluster ? "\"" : "");
}

static fp_status read_association(fp_slurm_association *row, const api_slurm_table *table,
                                  fp_context *context)
{
    const char *parent = api_slurm_cell(table, "ParentName");
    const char *default_qos = api_slurm_cell(table, "Def QOS");
    *row = (fp_slurm_association){.account = api_slurm_cell(table, "Account"),
                                  .is_users = api_slurm_cell(table, "User") != NULL,
                                  .partition = api_slurm_cell(table, "Partition"),
                                  .parent = parent ? parent : api_slurm_cell(table, "Par Name"),
                                  .qos = api_slurm_cell(table, "QOS"),
                                  .default_qos = default_qos ? default_qos
                                                             : api_slurm_cell(table, "DefaultQOS")};
    if (!row->account)
        return fp_fail(context, FP_INVALID, FP_HERE, "line %zu: has no Account", table->line);
    return api_read_slurm_limits(&row->limits, table, false, context);
}

static fp_status read_associations(fp_slurm_accounting *accounting, owner whose, size_t room,
                                   const char *text, fp_context *context)
{
    static const char *const usual[] = {"Partition", "MaxWall", "MaxTRES", "MaxJobs",
                                        "MaxSubmit", "GrpTRES", "QOS",     NULL};
    if (room > FP_MAX_SLURM_ASSOCIATIONS)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE, "has %zu accounts, and the limit is %d",
                       room, FP_MAX_SLURM_ASSOCIATIONS);
    api_slurm_table table = association_table;
    FP_TRY(api_open_slurm_table(&table, text, context));
    fp_slurm_association *rows;
    FP_TRY(FP_ALLOC(context, rows, room));
    accounting->associations = rows;
    for (bool found;;) {
        FP_TRY(api_next_slurm_row(&found, &table, context));
        if (!found)
            return note_missing_column(&table, usual, context);
        if (!differs(api_slurm_cell(&table, "User"), whose.user) &&
            !differs(api_slurm_cell(&table, "Cluster"), whose.cluster) &&
            accounting->association_count < room)
            FP_TRY(read_association(&rows[accounting->association_count++], &table, context));
    }
}

fp_status api_read_slurm_accounting(fp_slurm_accounting *accounting,
                                    const api_slurm_listings *listings, fp_context *context)
{
    owner whose = {0};
    FP_TRY_IN(context, fp_at("account"),
              read_name(&accounting->account, listings->account, context));
    FP_TRY_IN(context, fp_at("use_qos"),
              read_name(&accounting->use_qos, listings->use_qos, context));
    FP_TRY_IN(context, fp_at("cluster"), read_name(&whose.cluster, listings->cluster, context));
    FP_TRY_IN(context, fp_at("user"),
              read_user(&whose.user, &accounting->default_account, listings->user, context));
    const char *qos = unless_blank(listings->qos);
    if (qos && !unless_blank(qos + strcspn(qos, " \t\r\n|")))
        return fp_fail(context, FP_INVALID, fp_at("qos"),
                       "takes the output of `sacctmgr -P show qos`: to name a QOS, give it as "
                       "\"use_qos\"");
    if (qos)
        FP_TRY_IN(context, fp_at("qos"), read_qos(accounting, qos, context));
    if (!unless_blank(listings->associations))
        return FP_OK;
    size_t rows = 0;
    FP_TRY(find_owner(&whose, &rows, listings->associations, context));
    FP_TRY_IN(context, fp_at("associations"),
              read_associations(accounting, whose, rows, listings->associations, context));
    return FP_OK;
}
