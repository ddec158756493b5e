/* Takes summaries from nodes. It has a thread of its own, so neither a slow peer nor MUNGE can
 * delay recording. It lasts as long as the process. */
#pragma once

#include "common/nodes/summary.h"
#include "common/store/heartbeat.h"

#include <sys/types.h>

struct listener;

/* A summary that root or `node_user` signed, whose sender waits for a receipt. */
struct arrival {
    char *text;
    struct summary summary;
    bool stored;
};

/* Keeps trying if the port is taken. */
struct listener *listener_start(int port, uid_t node_user);

/* Has input while arrivals may be waiting. */
int listener_descriptor(const struct listener *listener);

/* Every arrival so far. Each goes back to listener_answer, which sends a receipt if it is stored.
 */
GPtrArray *listener_take(struct listener *listener);
void listener_answer(struct listener *listener, GPtrArray *arrivals);

/* Fills in what the listener knows. */
void listener_describe(struct listener *listener, struct node_report *report);
