#include "reader/writer.h"

#include <stdatomic.h>

#define RECORDS_PER_BATCH 512
#define BATCHES 80 /* enough for the reading to go on through a commit */

/* The recorder may be waiting for the same store: hold it briefly, and leave it a gap. */
#define LONGEST_TRANSACTION (800 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_IDLE (100 * G_TIME_SPAN_MILLISECOND)
#define GAP_BETWEEN_TRANSACTIONS (4 * G_TIME_SPAN_MILLISECOND)

struct batch {
    struct record records[RECORDS_PER_BATCH];
    enum origin origins[RECORDS_PER_BATCH];
    size_t count;
    bool last;
    GStringChunk *texts;
};

struct writer {
    struct store *store;
    GThread *thread;
    GAsyncQueue *full, *empty;
    struct batch *filling;
    int batches_made;
    atomic_bool failed;

    /* The thread's own. */
    GError *error;
    int64_t committed[PUT_OUTCOME_COUNT], pending[PUT_OUTCOME_COUNT];
    int64_t begun_at; /* 0 outside a transaction */
};

static void commit(struct writer *writer)
{
    if (writer->error || !writer->begun_at || !store_commit(writer->store, &writer->error))
        return;
    for (int i = 0; i < PUT_OUTCOME_COUNT; i++) {
        writer->committed[i] += writer->pending[i];
        writer->pending[i] = 0;
    }
    writer->begun_at = 0;
}

static void store_batch(struct writer *writer, const struct batch *batch)
{
    if (writer->error || !store_begin(writer->store, &writer->error))
        return;
    if (!writer->begun_at)
        writer->begun_at = g_get_monotonic_time();
    store_put_many(writer->store, batch->records, batch->origins, batch->count, writer->pending,
                   &writer->error);
    if (g_get_monotonic_time() - writer->begun_at > LONGEST_TRANSACTION) {
        commit(writer);
        g_usleep(GAP_BETWEEN_TRANSACTIONS);
    }
}

static void *write_batches(void *context)
{
    struct writer *writer = context;
    for (bool last = false; !last; writer->failed = writer->error != NULL) {
        struct batch *batch = g_async_queue_timeout_pop(writer->full, LONGEST_IDLE);
        if (batch) {
            store_batch(writer, batch);
            last = batch->last;
            g_async_queue_push(writer->empty, batch);
        }
        if (!batch || last)
            commit(writer);
        if (writer->error)
            store_rollback(writer->store);
    }
    return NULL;
}

static void take_empty_batch(struct writer *writer)
{
    struct batch *batch = writer->batches_made < BATCHES ? g_async_queue_try_pop(writer->empty)
                                                         : g_async_queue_pop(writer->empty);
    if (!batch) {
        batch = g_new(struct batch, 1);
        batch->texts = g_string_chunk_new(65536);
        writer->batches_made++;
    }
    g_string_chunk_clear(batch->texts);
    batch->count = 0;
    batch->last = false;
    writer->filling = batch;
}

static void free_batch(void *batch)
{
    g_string_chunk_free(((struct batch *)batch)->texts);
    g_free(batch);
}

struct writer *writer_start(struct store *store)
{
    struct writer *writer = g_new0(struct writer, 1);
    writer->store = store;
    writer->full = g_async_queue_new();
    writer->empty = g_async_queue_new_full(free_batch);
    store_prepare_for_bulk(store, &writer->error);
    take_empty_batch(writer);
    writer->thread = g_thread_new("writer", write_batches, writer);
    return writer;
}

bool writer_add(struct writer *writer, const struct record *record, enum origin origin)
{
    struct batch *batch = writer->filling;
    batch->origins[batch->count] = origin;
    batch->records[batch->count] = *record;
    record_keep_texts(&batch->records[batch->count], batch->texts);
    if (++batch->count == RECORDS_PER_BATCH) {
        g_async_queue_push(writer->full, batch);
        take_empty_batch(writer);
    }
    return !writer->failed;
}

bool writer_finish(struct writer *writer, int64_t outcomes[PUT_OUTCOME_COUNT], GError **error)
{
    writer->filling->last = true;
    g_async_queue_push(writer->full, writer->filling);
    g_thread_join(writer->thread);
    for (int i = 0; i < PUT_OUTCOME_COUNT; i++)
        outcomes[i] += writer->committed[i];
    bool stored = !writer->error;
    if (!stored)
        g_propagate_error(error, writer->error);
    g_async_queue_unref(writer->full);
    g_async_queue_unref(writer->empty);
    g_free(writer);
    return stored;
}
