/* jobeff-recorder: started by the plugin, or by itself to record by sweep alone.
 * It is crash-only: it keeps nothing that the next start cannot find again. */
#include "common/slurm_compat.h"
#include "common/store/store.h"
#include "common/version.h"
#include "plugin/jobcomp/notice.h"
#include "plugin/recorder/loop.h"
#include "plugin/recorder/say.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Room for a million runs that ended in one second, which slurmdbd sends in one message. */
#define MEMORY_LIMIT (2048 * MIB)

static void give_up(G_GNUC_UNUSED int signal)
{
    static const char message[] =
        MESSAGE_ERROR "no answer from slurmdbd, slurmctld or the disk in " G_STRINGIFY(
            SLURM_CALL_LIMIT_SECONDS) " s\n";
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

static void confine(bool under_plugin)
{
    /* SIGKILL, because it also ends a stopped process that would keep the store locked. */
    if (under_plugin)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGALRM, give_up);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
#ifndef __SANITIZE_ADDRESS__
    setrlimit(RLIMIT_DATA, &(struct rlimit){MEMORY_LIMIT, MEMORY_LIMIT});
#endif
}

static bool run(struct loop_options options, GError **error)
{
    struct settings settings;
    struct slurmdbd *slurmdbd =
        settings_load(&settings, error) ? slurmdbd_create(NULL, error) : NULL;
    if (slurmdbd) {
        g_autofree char *configured =
            settings_store(&settings, slurm_conf.job_comp_type, slurm_conf.job_comp_loc);
        if (!options.directory)
            options.directory = configured;
        if (!store_is_remote(options.directory)) /* which is refused, and may hold a password */
            say_info("version " VERSION " is recording to %s", options.directory);
        if (slurmdbd_site(slurmdbd)->gatherer == GATHERER_NONE)
            say_error("Slurm is not measuring jobs, so records will have no usage: set "
                      "JobAcctGatherType=jobacct_gather/cgroup in slurm.conf");
        g_autoptr(GError) fault = NULL;
        if (!settings_node_port(&settings, slurm_conf.job_comp_type, slurm_conf.job_comp_params,
                                &options.node_port, &fault))
            say_error("%s; figures come from accounting", fault->message);
        loop_run(slurmdbd, &settings, &options);
    }
    slurmdbd_destroy(slurmdbd);
    settings_clear(&settings);
    return !*error;
}

int main(int argc, char **argv)
{
    g_autofree char *directory = NULL;
    gint64 plugin_loaded = 0;
    gboolean version = false;
    const GOptionEntry entries[] = {
        {"store", 0, 0, G_OPTION_ARG_FILENAME, &directory,
         "Record to DIR, not the configured store", "DIR"},
        {"version", 'V', 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {"plugin-loaded", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT64, &plugin_loaded, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_summary(
        parser, "Records the efficiency of every job that ends. jobcomp/jobeff starts it;\n"
                "a site with another JobCompType runs it as SlurmUser instead.");
    g_option_context_add_main_entries(parser, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error) || argc > 1) {
        fprintf(stderr, "jobeff-recorder: %s; see --help\n",
                error ? error->message : "it takes no arguments");
        return 2;
    }
    if (version)
        return version_print("jobeff-recorder");

    struct loop_options options = {directory, positive_or(plugin_loaded, time(NULL)),
                                   .under_plugin = plugin_loaded > 0};
    confine(options.under_plugin);
    if (run(options, &error))
        return EXIT_SUCCESS;
    say_error("%s; nothing is recorded until that is mended%s", error->message,
              options.under_plugin ? " and slurmctld is reconfigured" : "");
    if (options.under_plugin)
        loop_idle();
    return EXIT_FAILURE;
}
