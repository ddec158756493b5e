/* jobeff list: one row per run. */
#include "reader/commands.h"
#include "reader/output.h"
#include "reader/source.h"

static const enum field_id USUAL_COLUMNS[] = {FIELD_id,
                                              FIELD_user,
                                              FIELD_state,
                                              FIELD_elapsed_seconds,
                                              FIELD_cpus,
                                              FIELD_cpu_efficiency,
                                              FIELD_memory_efficiency,
                                              FIELD_time_efficiency,
                                              FIELD_name};

static bool print_record(const struct record *record, void *output, G_GNUC_UNUSED GError **error)
{
    return output_row(output, record);
}

bool command_list(const struct options *options, GError **error)
{
    struct store *store = source_open(options, error);
    if (!store)
        return false;
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (size_t i = 0; i < (options->json ? FIELD_COUNT : G_N_ELEMENTS(USUAL_COLUMNS)); i++)
        g_ptr_array_add(columns, (void *)&record_fields[options->json ? i : USUAL_COLUMNS[i]]);
    struct query *query = query_create();
    struct output *output =
        output_create(options->json ? FORMAT_JSON : FORMAT_TABLE, columns, true);
    bool listed = store_scan(store, query, print_record, output, error);
    output_finish(output);
    query_destroy(query);
    store_close(store);
    return listed;
}
