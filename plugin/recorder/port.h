/* The TCP port on which nodes reach the recorder. */
#pragma once

#include "common/error.h"

/* On every address, without blocking; -1 with an error. */
int port_listen(int port, GError **error);

/* The address at the other end, as text. Free with g_free. */
char *port_peer(int connection);
