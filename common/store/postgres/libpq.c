#include "common/store/postgres/libpq.h"

#include <dlfcn.h>

struct libpq pq;

bool libpq_load(GError **error)
{
    void *library = dlopen("libpq.so.5", RTLD_LAZY | RTLD_LOCAL);
#define X(name) &&(pq.name = dlsym(library, #name))
    return (library LIBPQ_CALLS(X)) ||
           fail(error, "PostgreSQL needs libpq5 (Debian, Ubuntu) or libpq (RPM): %s", dlerror());
#undef X
}
