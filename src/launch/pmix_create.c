/* Implements bindmap_create_pmix, with an exchange (see create/exchange.h) over PMIx. Each
 * operation is one round: the ranks put their bytes under a new key, all of them enter a fence, and
 * each gets the bytes that it needs.
 *
 * This is the only file that links PMIx. It uses none of PMIx's macros that call functions, so it
 * runs with PMIx 4, 5 or 6, whichever headers it was compiled with. */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "create/create.h"
#include "launch/departure.h"
#include "launch/identity.h"
#include "launch/pmix.h"
#include "launch/pmix_abi.h"
#include "util/error.h"
#include "util/settings.h"

struct pmix_exchange {
    struct bm_exchange x;
    pmix_proc_t self;
    pmix_key_t key; /* of the current round */
    int *members;   /* the ranks on this node */
    int *leaders;
};

static struct pmix_exchange *cast(struct bm_exchange *x)
{
    return (struct pmix_exchange *) x;
}

static bindmap_status_t check(pmix_status_t code, const char *call)
{
    if (code == PMIX_SUCCESS)
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_LAUNCHER, "%s: %s", call, PMIx_Error_string(code));
}

/* Start a round: put size bytes under a new key, and enter the fence. */
static bindmap_status_t put(struct pmix_exchange *p, const void *bytes, int size)
{
    static unsigned round;
    snprintf(p->key, sizeof p->key, "bindmap.%u", round++);
    /* Some servers cannot collect from a rank that has put nothing, so put at least one byte. */
    pmix_value_t value = {PMIX_BYTE_OBJECT,
                          .data.bo = {size ? (char *) bytes : p->key, size ? (size_t) size : 1}};
    bindmap_status_t status = check(PMIx_Put(PMIX_GLOBAL, p->key, &value), "PMIx_Put");
    if (!status)
        status = check(PMIx_Commit(), "PMIx_Commit");
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {PMIX_BOOL, .data.flag = true}};
    bindmap_status_t fence = check(PMIx_Fence(NULL, 0, &collect, 1), "PMIx_Fence");
    return status ? status : fence;
}

static bindmap_status_t get(const struct pmix_exchange *p, int rank, void *bytes, int size)
{
    pmix_proc_t proc = p->self;
    proc.rank = (pmix_rank_t) rank;
    pmix_value_t *value = NULL;
    bindmap_status_t status = check(PMIx_Get(&proc, p->key, NULL, 0, &value), "PMIx_Get");
    if (status)
        return status;
    if (value->type == PMIX_BYTE_OBJECT && value->data.bo.size == (size_t) size)
        memcpy(bytes, value->data.bo.bytes, (size_t) size);
    else
        status = bm_fail(BINDMAP_ERR_PROTOCOL, "rank %d sent a message of the wrong size", rank);
    bm_pmix_value_release((struct bm_pmix_value *) value);
    return status;
}

/* Run a round in which each rank contributes value. List the ranks whose value equals wanted in
 * ranks, set *count to their number, and set *place to the number of them below this rank. */
static bindmap_status_t list_ranks(struct pmix_exchange *p, int value, int wanted, int *ranks,
                                   int *count, int *place)
{
    bindmap_status_t status = put(p, &value, sizeof value);
    *count = 0;
    for (int rank = 0; rank < p->x.size && !status; rank++) {
        status = get(p, rank, &value, sizeof value);
        if (rank == p->x.rank)
            *place = *count;
        if (value == wanted)
            ranks[(*count)++] = rank;
    }
    return status;
}

static bindmap_status_t group(struct bm_exchange *x, int colour)
{
    struct pmix_exchange *p = cast(x);
    struct bm_pmix_job job;
    if (colour == BM_GROUP_BY_HOST && bm_pmix_job(&job))
        colour = job.first_peer;
    bindmap_status_t status =
        list_ranks(p, colour, colour, p->members, &x->local_size, &x->local_rank);
    return status ? status : list_ranks(p, x->local_rank, 0, p->leaders, &x->node_count, &x->node);
}

static bindmap_status_t max(struct bm_exchange *x, int32_t *values, int count)
{
    int size = count * (int) sizeof *values;
    bindmap_status_t status = put(cast(x), values, size);
    for (int rank = 0; rank < x->size && !status; rank++) {
        int32_t theirs[1 + BM_MAX_AGREED_VALUES] = {0};
        status = get(cast(x), rank, theirs, size);
        for (int i = 0; i < count && !status; i++)
            values[i] = theirs[i] > values[i] ? theirs[i] : values[i];
    }
    return status;
}

static bindmap_status_t bcast(struct bm_exchange *x, int root, void *bytes, int size)
{
    bindmap_status_t status = put(cast(x), bytes, x->rank == root ? size : 0);
    return status || x->rank == root ? status : get(cast(x), root, bytes, size);
}

static bindmap_status_t node_bcast(struct bm_exchange *x, void *bytes, int size)
{
    return bcast(x, cast(x)->members[0], bytes, size);
}

static bindmap_status_t node_gather(struct bm_exchange *x, void *entries, int size)
{
    char *bytes = entries;
    bindmap_status_t status = put(cast(x), bytes + (size_t) x->local_rank * (size_t) size, size);
    for (int local = 1; x->local_rank == 0 && local < x->local_size && !status; local++)
        status =
            get(cast(x), cast(x)->members[local], bytes + (size_t) local * (size_t) size, size);
    return status;
}

static bindmap_status_t leaders_gather(struct bm_exchange *x, void *all, const int *sizes,
                                       const int *offsets)
{
    if (x->local_rank > 0)
        return put(cast(x), NULL, 0);
    char *bytes = all;
    bindmap_status_t status = put(cast(x), bytes + offsets[x->node], sizes[x->node]);
    for (int node = 0; node < x->node_count && !status; node++)
        status = get(cast(x), cast(x)->leaders[node], bytes + offsets[node], sizes[node]);
    return status;
}

static const struct bm_exchange_ops ops = {group,      max,         bcast,
                                           node_bcast, node_gather, leaders_gather};

static bindmap_status_t read_job_size(struct pmix_exchange *p)
{
    pmix_proc_t job = p->self;
    job.rank = PMIX_RANK_WILDCARD;
    pmix_value_t *value = NULL;
    bindmap_status_t status = check(PMIx_Get(&job, PMIX_JOB_SIZE, NULL, 0, &value), "PMIx_Get");
    if (status)
        return status;
    p->x.rank = (int) p->self.rank;
    p->x.size = (int) value->data.uint32;
    bm_pmix_value_release((struct bm_pmix_value *) value);
    return BINDMAP_OK;
}

static bindmap_status_t create(struct pmix_exchange *p, unsigned flags, bindmap_t **map)
{
    struct bm_process process;
    bindmap_status_t status = bm_process_identify(p->x.rank, p->x.size, &process);
    process.is_world = true;
    p->members = calloc(2 * (size_t) p->x.size, sizeof *p->members);
    if (p->members)
        p->leaders = p->members + p->x.size;
    else
        status = bm_fail_memory();
    if (flags || !map)
        status = bm_fail(BINDMAP_ERR_ARGUMENT, "bindmap_create_pmix: unknown flags or a null map");
    status = bm_create(&p->x, status, &process, map);
    free(p->members);
    /* PMIx 5 may fetch a value from its owner's node even after a fence, and waits forever if the
     * owner has exited. So stay until all have read the last round, unless PMIx has failed. */
    if (status != BINDMAP_ERR_LAUNCHER)
        PMIx_Fence(NULL, 0, NULL, 0);
    return status;
}

static pid_t connected_process;

static void disconnect(void)
{
    if (getpid() == connected_process)
        PMIx_Finalize(NULL, 0);
}

/* Call PMIx_Init. PMIx 4 cannot be initialised again after it has been finalised, which MPI_Init or
 * the next map would need. So with PMIx 4, a connection that we open gets an extra reference, which
 * is held until the process exits.
 *
 * PMIx 5 can be initialised again, and the connection must be closed: Open MPI 5 fails to start if
 * it is open. The version is checked at run time, because the headers can be older than the
 * library. */
static bindmap_status_t connect_to_server(pmix_proc_t *self)
{
    const char *version = PMIx_Get_version();
    if (!PMIx_Initialized() && strtol(version + strcspn(version, "0123456789"), NULL, 10) < 5) {
        bindmap_status_t status = check(PMIx_Init(self, NULL, 0), "PMIx_Init");
        if (status)
            return status;
        connected_process = getpid();
        (void) atexit(disconnect);
    }
    return check(PMIx_Init(self, NULL, 0), "PMIx_Init");
}

bindmap_status_t bindmap_create_pmix(unsigned flags, bindmap_t **map)
{
    if (!bm_setting("PMIX_NAMESPACE"))
        return bm_fail(BINDMAP_ERR_LAUNCHER, "there is no PMIx server; start the job with Open "
                                             "MPI's mpiexec or with srun --mpi=pmix");
    struct pmix_exchange p = {.x.ops = &ops};
    bindmap_status_t status = connect_to_server(&p.self);
    if (status)
        return status;
    struct bm_departure departure = bm_departure_announce(p.self.nspace);
    status = read_job_size(&p);
    if (!status)
        status = create(&p, flags, map);
    PMIx_Finalize(NULL, 0);
    bm_departure_wait(departure);
    return status;
}
