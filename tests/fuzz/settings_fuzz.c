/* The input as jobeff.conf, which is written to the working directory. */
#include "common/settings.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_setenv("SLURM_CONF", "./slurm.conf", true);
    g_assert_true(g_file_set_contents_full("jobeff.conf", (const char *)data, (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    struct settings settings;
    g_autoptr(GError) error = NULL;
    bool loaded = settings_load(&settings, &error);
    g_assert_true(loaded ? settings.sweep_seconds >= 1 : error != NULL);
    settings_clear(&settings);
    return 0;
}
