/* Set-up. Every rank makes the same collective calls whatever fails on it, and no step relies on an
 * earlier one until all have agreed that it worked. */
#include "coll/state.h"

#include <stdlib.h>

#include "coll/budget.h"
#include "coll/data/gpu.h"
#include "coll/select/rules.h"
#include "comm/exchange.h"
#include "comm/record.h"
#include "util/error.h"
#include "util/settings.h"

/* Below these, an awkward buffer is copied; from these, the host does better with it. */
#define VOTE_FROM ((size_t) 4 << 20)
#define VOTE_FROM_WITH_GPU ((size_t) 16 << 10)

/* What each rank offers; the least of each holds for all. */
struct terms {
    int enabled, derived, no_gpu, has_context, box_size;
};

/* What a node's leader tells its ranks. */
struct notice {
    struct bm_id name;
    uint64_t box_size;
};

/* The writer of the flag that we wait for may be waiting for a message, a non-blocking collective
 * or a window of ours. A probe that finds nothing advances them all. It takes nothing away, so the
 * program's own communicator will do, and costs no context. */
static void drive_host(void *context)
{
    const struct bm_engine *engine = context;
    int found = 1;
    for (int tag = 32767; found && tag >= 0; tag--)
        if (PMPI_Iprobe(engine->map->rank, tag, engine->comm, &found, MPI_STATUS_IGNORE))
            break;
}

static bindmap_status_t fill_plan(struct bm_span *plan, const struct bm_rules *rules,
                                  enum bm_collective collective,
                                  const struct bm_comm_traits *traits)
{
    int count = 0;
    uint64_t last = 0;
    for (uint64_t bytes = 0; last < UINT64_MAX; bytes = last + 1) {
        enum bm_algorithm algorithm = bm_select(rules, collective, bytes, traits, &last)->algorithm;
        if (count == 0 || plan[count - 1].algorithm != algorithm)
            count++;
        if (count > BM_SPANS)
            return bm_fail(BINDMAP_ERR_INPUT,
                           "BINDMAP_RULES changes the algorithm of %s at more than %d sizes; "
                           "merge some of its rules",
                           bm_collective_name(collective), BM_SPANS - 1);
        plan[count - 1] = (struct bm_span){last, algorithm};
    }
    return BINDMAP_OK;
}

static bindmap_status_t make_plan(struct bm_engine *engine)
{
    struct bm_comm_traits traits;
    struct bm_rules rules = {0};
    const char *path = bm_setting("BINDMAP_RULES");
    bindmap_status_t status = bm_comm_traits_of(engine->map, &traits);
    if (!status && path)
        status = bm_rules_load(path, &rules);
    for (enum bm_collective collective = 0; !status && collective < BM_COLLECTIVES; collective++)
        status = fill_plan(engine->plan[collective], &rules, collective, &traits);
    free(rules.rule);
    return status;
}

/* A result larger than this, beside the input that made it, overflows a rank's share of cache. */
static size_t stream_threshold(const bindmap_t *map, int node)
{
    const bindmap_machine_t *machine = bindmap_machine(map, node);
    size_t cache = (size_t) machine->cache_kib[BINDMAP_L3] * (size_t) machine->count[BINDMAP_L3];
    size_t share = (cache << 10) / (size_t) bm_map_bind_map(map, node)->rank_count;
    const size_t least = 1 << 20;
    return share / 2 > least ? share / 2 : least;
}

static bindmap_status_t make_team(struct bm_engine *engine)
{
    const bindmap_t *map = engine->map;
    struct bm_tree *tree;
    bindmap_status_t status = bm_tree_build(map, engine->node, &tree);
    if (status)
        return status;
    struct bm_waiter waiter = {(bm_map_flags(map) & BM_BIND_MAP_CROWDED) != 0, drive_host, engine};
    if (!bm_team_init(&engine->team, tree, bindmap_local_rank(map, map->rank), waiter))
        status = bm_fail_memory();
    engine->team.stream_from = stream_threshold(map, engine->node);
    free(tree);
    return status;
}

static bindmap_status_t study_nodes(struct bm_engine *engine)
{
    const bindmap_t *map = engine->map;
    engine->in_blocks = engine->is_even = true;
    for (int node = 0; node < engine->nodes; node++) {
        int size = bindmap_node_size(map, node);
        engine->is_even &= size == engine->team.ring.size;
        engine->in_blocks &=
            bm_map_node_rank(map, node, size - 1) - bm_map_node_rank(map, node, 0) == size - 1;
    }
    if (engine->team.ring.rank != 0)
        return BINDMAP_OK;
    /* Only the pages that calls touch cost memory. */
    engine->relay = malloc(2 * BM_RELAY);
    engine->counts = calloc(2 * (size_t) engine->nodes, sizeof(int));
    return engine->relay && engine->counts ? BINDMAP_OK : bm_fail_memory();
}

static bindmap_status_t prepare_locally(struct bm_engine *engine, struct notice *notices)
{
    const char *unshared = bindmap_segment_error(engine->map);
    if (unshared)
        return bm_fail(BINDMAP_ERR_SYSTEM, "%s", unshared);
    bindmap_status_t status = make_team(engine);
    if (!status && engine->nodes > 1)
        status = study_nodes(engine);
    if (!status && engine->map->rank == 0)
        status = make_plan(engine);
    const struct bm_ring *ring = &engine->team.ring;
    if (status || ring->rank != 0 || ring->size == 1)
        return status;
    size_t box_size = engine->charge;
    status = bm_budget_create_segment(ring->size, &box_size, &engine->segment);
    notices[engine->node] = (struct notice){engine->segment.name, box_size};
    return status;
}

/* Each rank reserves its own box, so that the pages are near their writer. */
static bindmap_status_t join_segment(struct bm_engine *engine, const struct notice *notice)
{
    struct bm_ring *ring = &engine->team.ring;
    size_t box_size = notice->box_size;
    bm_budget_return_bytes(engine->charge - box_size);
    engine->charge = box_size;
    if (ring->size == 1)
        return BINDMAP_OK;
    bindmap_status_t status = BINDMAP_OK;
    if (ring->rank != 0)
        status = bm_segment_attach(notice->name, box_size * (size_t) ring->size, &engine->segment);
    if (!status)
        status = bm_segment_reserve(&engine->segment, box_size * (size_t) ring->rank, box_size);
    if (!status)
        bm_ring_attach(ring, engine->segment.base, box_size);
    return status;
}

static bindmap_status_t join_leaders(struct bm_engine *engine)
{
    int colour = engine->team.ring.rank == 0 ? 0 : BM_NO_COLOUR;
    bindmap_status_t status = bm_comm_split(engine->comm, colour, &engine->leaders);
    if (engine->leaders != MPI_COMM_NULL)
        PMPI_Comm_set_errhandler(engine->leaders, MPI_ERRORS_RETURN);
    return status;
}

static bindmap_status_t connect_ranks(struct bm_engine *engine, struct notice *notices)
{
    int words = engine->nodes * (int) (sizeof(struct notice) / sizeof(uint64_t));
    int planned = PMPI_Bcast(engine->plan, sizeof engine->plan, MPI_BYTE, 0, engine->comm);
    int noticed = PMPI_Allreduce(MPI_IN_PLACE, notices, words, MPI_UINT64_T, MPI_BOR, engine->comm);
    bindmap_status_t status = engine->nodes > 1 ? join_leaders(engine) : BINDMAP_OK;
    if (!status)
        status = bm_mpi_status(planned, "MPI_Bcast");
    if (!status)
        status = bm_mpi_status(noticed, "MPI_Allreduce");
    if (!status)
        status = join_segment(engine, &notices[engine->node]);
    for (int collective = 0; collective < BM_COLLECTIVES; collective++)
        engine->unforced[collective] = engine->plan[collective][0];
    return status;
}

static bindmap_status_t build(struct bm_engine *engine, bool is_allocated)
{
    struct notice *notices = is_allocated ? calloc((size_t) engine->nodes, sizeof *notices) : NULL;
    bindmap_status_t status = notices ? prepare_locally(engine, notices) : bm_fail_memory();
    status = bm_comm_agree(engine->comm, status);
    if (!status && notices)
        status = bm_comm_agree(engine->comm, connect_ranks(engine, notices));
    bm_segment_close(&engine->segment);
    free(notices);
    return status;
}

static enum bm_outcome decline(enum bm_outcome outcome, const char *why)
{
    bm_error_set("%s", why);
    return outcome;
}

static enum bm_outcome agree_on_terms(struct bm_engine *engine, const bindmap_t *parent,
                                      struct terms *terms)
{
    engine->charge = bm_budget_take_box();
    engine->holds_context = bm_budget_take_context();
    *terms =
        (struct terms){bm_setting_bool("BINDMAP_COLLECTIVES", true),
                       parent && !bindmap_derive(parent, engine->comm, &engine->map),
                       !bm_gpu_driver_is_loaded(), engine->holds_context, (int) engine->charge};
    int code = PMPI_Allreduce(MPI_IN_PLACE, terms, sizeof *terms / sizeof(int), MPI_INT, MPI_MIN,
                              engine->comm);
    if (bm_mpi_status(code, "MPI_Allreduce"))
        return BM_PASSED_SETUP;
    if (!terms->enabled)
        return decline(BM_PASSED_OFF, "BINDMAP_COLLECTIVES turns the collectives off");
    if (terms->box_size == 0)
        return decline(BM_PASSED_BUDGET, "a rank has used up its shared memory; free some "
                                         "communicators or raise BINDMAP_SHM_BUDGET");
    bm_budget_return_bytes(engine->charge - (size_t) terms->box_size);
    engine->charge = (size_t) terms->box_size;
    engine->vote_from = terms->no_gpu ? VOTE_FROM : VOTE_FROM_WITH_GPU;
    return BM_SERVED;
}

static enum bm_outcome find_nodes(struct bm_engine *engine, const struct terms *terms)
{
    if (!terms->derived)
        bindmap_free(&engine->map);
    if (!engine->map && bindmap_create(engine->comm, 0, &engine->map))
        return BM_PASSED_SETUP;
    engine->nodes = bindmap_node_count(engine->map);
    engine->node = bindmap_node(engine->map, engine->map->rank);
    if (engine->nodes == bm_map_size(engine->map))
        return decline(BM_PASSED_RULE, "no two ranks share a node");
    if (engine->nodes > 1 && !terms->has_context)
        return decline(BM_PASSED_BUDGET, "too many communicators span nodes; free some");
    if (engine->holds_context &&
        (engine->nodes == 1 || bindmap_local_rank(engine->map, engine->map->rank) != 0)) {
        bm_budget_return_context();
        engine->holds_context = false;
    }
    return BM_SERVED;
}

static void release(struct bm_engine *engine)
{
    /* Attributes of MPI_COMM_WORLD can be deleted when MPI is no longer there to call. */
    int finalized = 0;
    if (engine->leaders != MPI_COMM_NULL && !PMPI_Finalized(&finalized) && !finalized)
        PMPI_Comm_free(&engine->leaders);
    if (engine->holds_context)
        bm_budget_return_context();
    bm_budget_return_bytes(engine->charge);
    free(engine->counts);
    free(engine->relay);
    bm_segment_free(&engine->segment);
    bm_team_free(&engine->team);
    bindmap_free(&engine->map);
}

enum bm_outcome bm_engine_create(MPI_Comm comm, const bindmap_t *parent, struct bm_engine **result)
{
    /* A rank that cannot allocate an engine still takes part until all know. */
    struct bm_engine stand_in, *made = malloc(sizeof *made), *engine = made ? made : &stand_in;
    *engine =
        (struct bm_engine){.comm = comm, .segment = BM_SEGMENT_NONE, .leaders = MPI_COMM_NULL};
    struct terms terms;
    enum bm_outcome outcome = agree_on_terms(engine, parent, &terms);
    if (!outcome)
        outcome = find_nodes(engine, &terms);
    if (!outcome && build(engine, made != NULL))
        outcome = BM_PASSED_SETUP;
    if (outcome) {
        release(engine);
        free(made);
    } else {
        *result = made;
    }
    return outcome;
}

void bm_engine_free(struct bm_engine *engine)
{
    if (engine)
        release(engine);
    free(engine);
}
