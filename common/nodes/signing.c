#include "common/nodes/signing.h"

#include <string.h>

static const char *socket_path; /* interned; NULL for MUNGE's default */

void signing_follow(const char *auth_info)
{
    g_auto(GStrv) options = g_strsplit(auth_info ? auth_info : "", ",", -1);
    for (char **option = options; *option; option++) {
        if (g_ascii_strncasecmp(*option, "socket=", strlen("socket=")) == 0)
            socket_path = g_intern_string(*option + strlen("socket="));
        else if (**option == '/' && !strchr(*option, '=')) /* Slurm takes a bare path too */
            socket_path = g_intern_string(*option);
    }
}

char *signing_receipt(const char *summary)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, summary, -1);
    return g_strconcat("jobeff-receipt-1 ", digest, NULL);
}

#ifdef HAVE_MUNGE

#include <munge.h>
#include <stdlib.h>

static munge_err_t create_context(munge_ctx_t *context)
{
    if (!(*context = munge_ctx_create()))
        return EMUNGE_NO_MEMORY;
    return socket_path ? munge_ctx_set(*context, MUNGE_OPT_SOCKET, socket_path) : EMUNGE_SUCCESS;
}

static char *fail_munge(munge_ctx_t context, munge_err_t code, GError **error)
{
    const char *detail = context ? munge_ctx_strerror(context) : NULL;
    bool clocks = code == EMUNGE_CRED_EXPIRED || code == EMUNGE_CRED_REWOUND;
    fail(error, "MUNGE: %s%s", detail ? detail : munge_strerror(code),
         clocks                        ? " (do the clocks agree?)"
         : code == EMUNGE_CRED_INVALID ? " (is the key the same everywhere?)"
                                       : "");
    return NULL;
}

char *signing_seal(const char *text, uid_t reader, GError **error)
{
    munge_ctx_t context;
    char *credential = NULL;
    munge_err_t code = create_context(&context);
    if (code == EMUNGE_SUCCESS)
        code = munge_ctx_set(context, MUNGE_OPT_UID_RESTRICTION, reader);
    if (code == EMUNGE_SUCCESS)
        code = munge_encode(&credential, context, text, (int)strlen(text));
    char *line = code == EMUNGE_SUCCESS ? g_strconcat(credential, "\n", NULL)
                                        : fail_munge(context, code, error);
    free(credential);
    munge_ctx_destroy(context);
    return line;
}

char *signing_open(const char *line, uid_t *signer, GError **error)
{
    munge_ctx_t context;
    void *payload = NULL;
    int length = 0;
    munge_err_t code = create_context(&context);
    if (code == EMUNGE_SUCCESS)
        code = munge_decode(line, context, &payload, &length, signer, NULL);
    char *text = code == EMUNGE_SUCCESS ? g_strndup(payload ? payload : "", (gsize)length)
                                        : fail_munge(context, code, error);
    free(payload);
    munge_ctx_destroy(context);
    return text;
}

#else

char *signing_seal(G_GNUC_UNUSED const char *text, G_GNUC_UNUSED uid_t reader, GError **error)
{
    fail(error, "this jobeff was built without MUNGE");
    return NULL;
}

char *signing_open(const char *line, G_GNUC_UNUSED uid_t *signer, GError **error)
{
    return signing_seal(line, 0, error);
}

#endif
