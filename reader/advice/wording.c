#include "reader/advice/wording.h"

#include "reader/human.h"

#include <inttypes.h>

const struct finding_name *finding_name(enum finding_kind kind)
{
#define X(code, unit, title) {#code, unit, title},
    static const struct finding_name names[] = {FINDING_KINDS(X)};
#undef X
    return &names[kind];
}

static struct words hours(double amount, const char *unit)
{
    return words("%.*f %s-hours", amount < 0.1 ? 3 : amount < 100 ? 1 : 0, amount, unit);
}

char *finding_sentence(const struct finding *finding)
{
    const struct finding_name *name = finding_name(finding->kind);
    return g_strdup_printf("%s (%s): %s.", name->title, hours(finding->hours, name->unit).text,
                           finding->evidence);
}

char *advice_subject(const struct advice *advice)
{
    GString *text = g_string_new(advice->user ? advice->user : "An unknown user");
    if (advice->name)
        g_string_append_printf(text, ", \"%s\"", advice->name);
    if (advice->runs > 1)
        g_string_append_printf(text, ": %" PRId64 " runs, up to job %s", advice->runs,
                               advice->latest_id);
    else
        g_string_append_printf(text, ": job %s", advice->latest_id);
    if (*advice->cluster)
        g_string_append_printf(text, " on %s", advice->cluster);
    return g_string_free(text, false);
}

char *advice_options(const struct advice *advice)
{
    const struct request *request = &advice->request;
    GString *text = g_string_new(NULL);
    /* Smaller tasks would otherwise be packed on fewer nodes, into the memory of one. */
    if (request->nodes > 1)
        g_string_append_printf(text, " --nodes=%.0f --ntasks-per-node=%.0f", request->nodes,
                               request->tasks / request->nodes);
    if (request->tasks > 0)
        g_string_append_printf(text, " --ntasks=%.0f", request->tasks);
    if (request->cpus_per_task > 0)
        g_string_append_printf(text, " --cpus-per-task=%.0f", request->cpus_per_task);
    bool whole_gib = fmod(request->node_mib, 1024) == 0;
    if (request->node_mib > 0)
        g_string_append_printf(text, " --mem=%.0f%c", request->node_mib / (whole_gib ? 1024 : 1),
                               whole_gib ? 'G' : 'M');
    if (request->minutes > 0)
        g_string_append_printf(text, " --time=%s", human_duration(60 * request->minutes).text);
    return g_strchug(g_string_free(text, false));
}

static void append_saving(GString *savings, double amount, const char *unit)
{
    if (amount > 0)
        g_string_append_printf(savings, "%s%s", savings->len ? ", " : "", hours(amount, unit).text);
}

char **advice_caveats(const struct advice *advice)
{
    const struct request *request = &advice->request;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    if (request->node_mib > 0)
        g_strv_builder_add(lines, "--mem replaces any --mem-per-cpu or --mem-per-gpu.");
    if (request->raises_limit)
        g_strv_builder_add(lines, "That raises a limit, which the partition may refuse.");
    if (request->tasks == 1)
        g_strv_builder_add(
            lines,
            "If the script starts its own processes, as with mpirun, lower their number too.");
    if (advice->runs == 1)
        g_strv_builder_add(
            lines, "This is from one run; jobeff advise -u USER weighs all the runs of a name.");
    g_autoptr(GString) savings = g_string_new(NULL);
    append_saving(savings, advice->saved_core_hours, "core");
    append_saving(savings, advice->saved_gib_hours, "GiB");
    append_saving(savings, advice->saved_reserved_hours, "reserved core");
    g_autofree char *saved =
        g_strdup_printf("At the same run times, that would have saved %s.", savings->str);
    if (savings->len > 0)
        g_strv_builder_add(lines, saved);
    return g_strv_builder_end(lines);
}

void advice_print(const struct advice *advice, const char *indent)
{
    for (guint i = 0; i < advice->findings->len; i++) {
        g_autofree char *sentence =
            finding_sentence(&g_array_index(advice->findings, struct finding, i));
        print_line("%s%s", indent, sentence);
    }
    g_autofree char *options = advice_options(advice);
    if (!*options)
        return;
    print_line("%sAsk for this instead:", indent);
    g_auto(GStrv) lines = g_strsplit(options, " ", -1);
    for (char **line = lines; *line; line++)
        print_line("#SBATCH %s", *line);
    g_auto(GStrv) caveats = advice_caveats(advice);
    for (char **caveat = caveats; *caveat; caveat++)
        print_line("%s%s", indent, *caveat);
}
