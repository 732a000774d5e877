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
    const struct bm_state *state = context;
    int found = 1;
    for (int tag = 32767; found && tag >= 0; tag--)
        if (PMPI_Iprobe(state->map->rank, tag, state->comm, &found, MPI_STATUS_IGNORE))
            break;
}

static bindmap_status_t fill_plan(struct bm_size_span *plan, const struct bm_rules *rules,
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
        plan[count - 1] = (struct bm_size_span){last, algorithm};
    }
    return BINDMAP_OK;
}

static bindmap_status_t make_plan(struct bm_state *state)
{
    struct bm_comm_traits traits;
    struct bm_rules rules = {0};
    const char *path = bm_setting("BINDMAP_RULES");
    bindmap_status_t status = bm_comm_traits_of(state->map, &traits);
    if (!status && path)
        status = bm_rules_load(path, &rules);
    for (enum bm_collective collective = 0; !status && collective < BM_COLLECTIVES; collective++)
        status = fill_plan(state->plan[collective], &rules, collective, &traits);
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

static bindmap_status_t make_node(struct bm_state *state)
{
    const bindmap_t *map = state->map;
    struct bm_tree *tree;
    bindmap_status_t status = bm_tree_build(map, state->node_index, &tree);
    if (status)
        return status;
    struct bm_waiter waiter = {(bm_map_flags(map) & BM_BIND_MAP_CROWDED) != 0, drive_host, state};
    if (!bm_node_init(&state->node, tree, bindmap_local_rank(map, map->rank), waiter))
        status = bm_fail_memory();
    state->node.stream_from = stream_threshold(map, state->node_index);
    free(tree);
    return status;
}

static bindmap_status_t study_nodes(struct bm_state *state)
{
    const bindmap_t *map = state->map;
    state->in_blocks = state->is_even = true;
    for (int node = 0; node < state->nodes; node++) {
        int size = bindmap_node_size(map, node);
        state->is_even &= size == state->node.ring.size;
        state->in_blocks &=
            bm_map_node_rank(map, node, size - 1) - bm_map_node_rank(map, node, 0) == size - 1;
    }
    if (state->node.ring.rank != 0)
        return BINDMAP_OK;
    /* Only the pages that calls touch cost memory. */
    state->buffer = malloc(2 * BM_LEADER_BUFFER);
    state->counts = calloc(2 * (size_t) state->nodes, sizeof(int));
    return state->buffer && state->counts ? BINDMAP_OK : bm_fail_memory();
}

static bindmap_status_t prepare_locally(struct bm_state *state, struct notice *notices)
{
    const char *unshared = bindmap_segment_error(state->map);
    if (unshared)
        return bm_fail(BINDMAP_ERR_SYSTEM, "%s", unshared);
    bindmap_status_t status = make_node(state);
    if (!status && state->nodes > 1)
        status = study_nodes(state);
    if (!status && state->map->rank == 0)
        status = make_plan(state);
    const struct bm_ring *ring = &state->node.ring;
    if (status || ring->rank != 0 || ring->size == 1)
        return status;
    size_t box_size = state->charge;
    status = bm_budget_create_segment(ring->size, &box_size, &state->segment);
    notices[state->node_index] = (struct notice){state->segment.name, box_size};
    return status;
}

/* Each rank reserves its own box, so that the pages are near their writer. */
static bindmap_status_t join_segment(struct bm_state *state, const struct notice *notice)
{
    struct bm_ring *ring = &state->node.ring;
    size_t box_size = notice->box_size;
    bm_budget_return_bytes(state->charge - box_size);
    state->charge = box_size;
    if (ring->size == 1)
        return BINDMAP_OK;
    bindmap_status_t status = BINDMAP_OK;
    if (ring->rank != 0)
        status = bm_segment_attach(notice->name, box_size * (size_t) ring->size, &state->segment);
    if (!status)
        status = bm_segment_reserve(&state->segment, box_size * (size_t) ring->rank, box_size);
    if (!status)
        bm_ring_attach(ring, state->segment.base, box_size);
    return status;
}

static bindmap_status_t join_leaders(struct bm_state *state)
{
    int colour = state->node.ring.rank == 0 ? 0 : BM_NO_COLOUR;
    bindmap_status_t status = bm_comm_split(state->comm, colour, &state->leaders);
    if (state->leaders != MPI_COMM_NULL)
        PMPI_Comm_set_errhandler(state->leaders, MPI_ERRORS_RETURN);
    return status;
}

static bindmap_status_t connect_ranks(struct bm_state *state, struct notice *notices)
{
    int words = state->nodes * (int) (sizeof(struct notice) / sizeof(uint64_t));
    int planned = PMPI_Bcast(state->plan, sizeof state->plan, MPI_BYTE, 0, state->comm);
    int noticed = PMPI_Allreduce(MPI_IN_PLACE, notices, words, MPI_UINT64_T, MPI_BOR, state->comm);
    bindmap_status_t status = state->nodes > 1 ? join_leaders(state) : BINDMAP_OK;
    if (!status)
        status = bm_mpi_status(planned, "MPI_Bcast");
    if (!status)
        status = bm_mpi_status(noticed, "MPI_Allreduce");
    if (!status)
        status = join_segment(state, &notices[state->node_index]);
    for (int collective = 0; collective < BM_COLLECTIVES; collective++)
        state->unforced[collective] = state->plan[collective][0];
    return status;
}

static bindmap_status_t build(struct bm_state *state, bool is_allocated)
{
    struct notice *notices = is_allocated ? calloc((size_t) state->nodes, sizeof *notices) : NULL;
    bindmap_status_t status = notices ? prepare_locally(state, notices) : bm_fail_memory();
    status = bm_comm_agree(state->comm, status);
    if (!status && notices)
        status = bm_comm_agree(state->comm, connect_ranks(state, notices));
    bm_segment_close(&state->segment);
    free(notices);
    return status;
}

static enum bm_outcome decline(enum bm_outcome outcome, const char *why)
{
    bm_error_set("%s", why);
    return outcome;
}

static enum bm_outcome agree_on_terms(struct bm_state *state, const bindmap_t *parent,
                                      struct terms *terms)
{
    state->charge = bm_budget_take_box();
    state->holds_context = bm_budget_take_context();
    *terms = (struct terms){bm_setting_bool("BINDMAP_COLLECTIVES", true),
                            parent && !bindmap_derive(parent, state->comm, &state->map),
                            !bm_gpu_driver_is_loaded(), state->holds_context, (int) state->charge};
    int code = PMPI_Allreduce(MPI_IN_PLACE, terms, sizeof *terms / sizeof(int), MPI_INT, MPI_MIN,
                              state->comm);
    if (bm_mpi_status(code, "MPI_Allreduce"))
        return BM_PASSED_SETUP;
    if (!terms->enabled)
        return decline(BM_PASSED_OFF, "BINDMAP_COLLECTIVES turns the collectives off");
    if (terms->box_size == 0)
        return decline(BM_PASSED_BUDGET, "a rank has used up its shared memory; free some "
                                         "communicators or raise BINDMAP_SHM_BUDGET");
    bm_budget_return_bytes(state->charge - (size_t) terms->box_size);
    state->charge = (size_t) terms->box_size;
    state->vote_from = terms->no_gpu ? VOTE_FROM : VOTE_FROM_WITH_GPU;
    return BM_SERVED;
}

static enum bm_outcome find_nodes(struct bm_state *state, const struct terms *terms)
{
    if (!terms->derived)
        bindmap_free(&state->map);
    if (!state->map && bindmap_create(state->comm, 0, &state->map))
        return BM_PASSED_SETUP;
    state->nodes = bindmap_node_count(state->map);
    state->node_index = bindmap_node(state->map, state->map->rank);
    if (state->nodes == bm_map_size(state->map))
        return decline(BM_PASSED_RULE, "no two ranks share a node");
    if (state->nodes > 1 && !terms->has_context)
        return decline(BM_PASSED_BUDGET, "too many communicators span nodes; free some");
    if (state->holds_context &&
        (state->nodes == 1 || bindmap_local_rank(state->map, state->map->rank) != 0)) {
        bm_budget_return_context();
        state->holds_context = false;
    }
    return BM_SERVED;
}

static void release(struct bm_state *state)
{
    /* Attributes of MPI_COMM_WORLD can be deleted when MPI is no longer there to call. */
    int finalized = 0;
    if (state->leaders != MPI_COMM_NULL && !PMPI_Finalized(&finalized) && !finalized)
        PMPI_Comm_free(&state->leaders);
    if (state->holds_context)
        bm_budget_return_context();
    bm_budget_return_bytes(state->charge);
    free(state->counts);
    free(state->buffer);
    bm_segment_free(&state->segment);
    bm_node_free(&state->node);
    bindmap_free(&state->map);
}

enum bm_outcome bm_state_create(MPI_Comm comm, const bindmap_t *parent, struct bm_state **result)
{
    /* A rank that cannot allocate an state still takes part until all know. */
    struct bm_state stand_in, *made = malloc(sizeof *made), *state = made ? made : &stand_in;
    *state = (struct bm_state){.comm = comm, .segment = BM_SEGMENT_NONE, .leaders = MPI_COMM_NULL};
    struct terms terms;
    enum bm_outcome outcome = agree_on_terms(state, parent, &terms);
    if (!outcome)
        outcome = find_nodes(state, &terms);
    if (!outcome && build(state, made != NULL))
        outcome = BM_PASSED_SETUP;
    if (outcome) {
        release(state);
        free(made);
    } else {
        *result = made;
    }
    return outcome;
}

void bm_state_free(struct bm_state *state)
{
    if (state)
        release(state);
    free(state);
}
