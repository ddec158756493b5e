#include "reader/start_advice.h"

#include "common/conf_file.h"
#include "common/site.h"

#include <pwd.h>
#include <sys/stat.h>

/* A group or an ACL could let the user in after all, so these are only offered as the likely cause.
 */
static bool shuts_out(const char *path, const struct passwd *user, mode_t for_others)
{
    struct stat status;
    return user && user->pw_uid != 0 && stat(path, &status) == 0 && status.st_uid != user->pw_uid &&
           !(status.st_mode & for_others) &&
           !(status.st_gid == user->pw_gid && status.st_mode & for_others << 3);
}

const char *start_advice(const char *store)
{
    g_autoptr(GHashTable) conf = slurm_conf_read();
    g_autofree char *settings = slurm_conf_neighbour("jobeff.conf");
    const char *name = g_hash_table_lookup(conf, "slurmuser");
    const struct passwd *slurm_user = name ? getpwnam(name) : NULL;
    if (shuts_out(settings, slurm_user, S_IROTH))
        return "let everyone read jobeff.conf, then run scontrol reconfigure";
    if (shuts_out(store, slurm_user, S_IWOTH))
        return "give the store's directory and its files to SlurmUser";
    if (setting_mentions(g_hash_table_lookup(conf, "jobcomptype"), "jobeff"))
        return "on the active controller, restart slurmctld, since a reconfigure may not load the "
               "plugin; "
               "then see the jobcomp/jobeff lines in its log";
    return "on the active controller, set JobCompType=jobcomp/jobeff and restart slurmctld; or "
           "enable "
           "jobeff-recorder.service, and see journalctl -u jobeff-recorder";
}
