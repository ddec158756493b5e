/* Summaries and their receipts travel as MUNGE credentials, one a connection, ended by a newline.
 */
#pragma once

#include "common/error.h"
#include "common/nodes/summary.h"

#include <sys/types.h>

#define LONGEST_CREDENTIAL (2 * (size_t)LONGEST_SUMMARY)

/* Uses the munged that slurm.conf's AuthInfo names, which may be NULL. Before any thread signs. */
void signing_follow(const char *auth_info);

/* A line that only `reader` can decode. Free this and the next two results with g_free. */
char *signing_seal(const char *text, uid_t reader, GError **error);

/* Fails for a forged, expired or replayed credential. */
char *signing_open(const char *line, uid_t *signer, GError **error);

/* What the recorder signs once it has stored this summary. */
char *signing_receipt(const char *summary);
