#include "commands.h"
#include "complain.h"
#include "topology/topology_child.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static int run_command(server *self, fp_context *context)
{
    char **words = self->settings->operands;
    if (!words[0])
        return serve(self, context);
    if (strcmp(words[0], "call") != 0)
        return complain(EXIT_USAGE, "the only command of this program is \"call\". For pilot, plan "
                                    "and run, install the Python package with deploy/install");
    if (!words[1] || (words[2] && words[3]))
        return complain(EXIT_USAGE, "call takes [METHOD] PATH, as in: fedplan call /v1/pool-size");
    return words[2] ? call(self, words[1], words[2]) : call(self, NULL, words[1]);
}

static int run(int argc, char **argv, fp_context *context)
{
    settings chosen;
    if (settings_read(&chosen, argc, argv, context) != FP_OK)
        return complain(EXIT_USAGE, context->error.message);
    if (chosen.wants_help) {
        settings_print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (chosen.wants_version) {
        puts("fedplan " FEDPLAN_VERSION);
        return EXIT_SUCCESS;
    }
    log_threshold = chosen.log_level;
    server self;
    const int exit_status = server_open(&self, &chosen) ? run_command(&self, context)
                                                        : complain(EXIT_FAILURE, "out of memory");
    server_close(&self);
    return exit_status;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], TOPOLOGY_CHILD_COMMAND) == 0)
        return topology_child_main();
    /* Left alone, glibc raises this threshold and keeps large freed blocks outside the budget. */
    mallopt(M_MMAP_THRESHOLD, 256 << 10);
    fp_context context = {0};
    const int exit_status = run(argc, argv, &context);
    fp_context_release(&context);
    return exit_status;
}
