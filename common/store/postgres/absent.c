/* In place of the rest of this folder, in a build without libpq. */
#include "common/store/postgres/connection.h"

bool postgres_connect(G_GNUC_UNUSED struct store *store, G_GNUC_UNUSED const char *url,
                      G_GNUC_UNUSED const char *password_file,
                      G_GNUC_UNUSED enum store_access access, GError **error)
{
    return fail(error, "this jobeff was built without PostgreSQL: configure it --with-postgres");
}
