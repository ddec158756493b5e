/* jobeff-courier: takes a node's summaries to the recorder. spank_jobeff.so starts it. */
#include "common/nodes/signing.h"
#include "common/version.h"
#include "plugin/courier/rounds.h"

#include <unistd.h>

static bool deliver_named(const struct destination *destination, const char *spool, char **names,
                          GError **error)
{
    if (!spool_enter(spool, error))
        return false;
    for (; *names; names++) {
        g_autofree char *name = g_path_get_basename(*names);
        if (!deliver(destination, name, error))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    g_autofree char *spool = NULL, *hosts = NULL, *port = NULL, *auth_info = NULL;
    gint64 slurm_uid = -1;
    gboolean resident = false, version = false;
    const GOptionEntry entries[] = {
        {"spool", 0, 0, G_OPTION_ARG_FILENAME, &spool, "Where summaries wait", "DIR"},
        {"hosts", 0, 0, G_OPTION_ARG_FILENAME, &hosts, "The controllers", "HOST,..."},
        {"port", 0, 0, G_OPTION_ARG_FILENAME, &port, "The recorder's port", "PORT"},
        {"slurm-uid", 0, 0, G_OPTION_ARG_INT64, &slurm_uid, "SlurmUser's id", "UID"},
        {"auth-info", 0, 0, G_OPTION_ARG_FILENAME, &auth_info,
         "slurm.conf's AuthInfo, for MUNGE's socket", "TEXT"},
        {"resident", 0, 0, G_OPTION_ARG_NONE, &resident,
         "Keep sending, in the background, until standard input ends", NULL},
        {"version", 'V', 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("[SUMMARY...]");
    g_option_context_set_summary(parser, "Sends a node's summaries to jobeff-recorder. "
                                         "spank_jobeff.so starts it.");
    g_option_context_add_main_entries(parser, entries, NULL);
    g_autoptr(GError) error = NULL;
    bool parsed = g_option_context_parse(parser, &argc, &argv, &error);
    if (parsed && version)
        return version_print("jobeff-courier");
    if (!parsed || !spool || !hosts || !port || slurm_uid < 0) {
        fprintf(stderr, "jobeff-courier: %s; see --help\n",
                error ? error->message : "--spool, --hosts, --port and --slurm-uid are needed");
        return 2;
    }

    signing_follow(auth_info);
    g_auto(GStrv) names = g_strsplit(hosts, ",", -1);
    struct destination destination = {names, port, (uid_t)slurm_uid};
    if (!resident)
        deliver_named(&destination, spool, argv + 1, &error);
    else if (daemon(0, 1) == 0) /* slurmd would never reap it */
        rounds_make(&destination, spool);
    else
        fail_errno(&error, "cannot go into the background");
    if (error)
        fprintf(stderr, "%s\n", error->message);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
