/* Picks the plans of collective calls, and works out the counts and values that follow from
 * them. */
#include "programs/plan.h"

#include "support/random.h"

const struct traits traits[COLLECTIVES] = {{"MPI_Barrier", 0},
                                           {"MPI_Bcast", FROM_ROOT},
                                           {"MPI_Reduce", REDUCES | TO_ROOT},
                                           {"MPI_Allreduce", REDUCES},
                                           {"MPI_Gather", TO_ROOT | RECEIVES_EACH},
                                           {"MPI_Scatter", FROM_ROOT | SENDS_EACH},
                                           {"MPI_Allgather", RECEIVES_EACH},
                                           {"MPI_Alltoall", SENDS_EACH | RECEIVES_EACH},
                                           {"MPI_Reduce_scatter_block", REDUCES | SENDS_EACH},
                                           {"MPI_Gatherv", VARIES | TO_ROOT | RECEIVES_EACH},
                                           {"MPI_Scatterv", VARIES | FROM_ROOT | SENDS_EACH},
                                           {"MPI_Allgatherv", VARIES | RECEIVES_EACH},
                                           {"MPI_Alltoallv", VARIES | SENDS_EACH | RECEIVES_EACH},
                                           {"MPI_Alltoallw", VARIES | SENDS_EACH | RECEIVES_EACH},
                                           {"MPI_Reduce_scatter", VARIES | REDUCES | SENDS_EACH},
                                           {"MPI_Scan", REDUCES},
                                           {"MPI_Exscan", REDUCES}};

struct plan plan_simple(enum collective collective, int ranks, int count)
{
    return (struct plan){.collective = collective,
                         .element = &elements[ELEMENT_WORD],
                         .ranks = ranks,
                         .count = collective == BARRIER ? 0 : count,
                         .is_plain = true};
}

struct plan plan_random(enum collective collective, int ranks, size_t most_bytes, uint64_t *seed)
{
    struct plan plan = {.collective = collective, .ranks = ranks};
    plan.seed = scramble(++*seed);
    plan.element = &elements[below(seed, ELEMENTS)];
    plan.root = (int) below(seed, (size_t) ranks);
    plan.spread = plan_has(&plan, VARIES) ? (enum spread) below(seed, SPREADS) : EVEN;
    plan.in_place = below(seed, 3) == 0 && collective != BCAST;
    plan.is_plain = below(seed, 3) == 0;
    if (plan_has(&plan, SENDS_EACH | RECEIVES_EACH) && plan.spread != ONE_LONG)
        most_bytes /= (size_t) ranks;
    if (collective != BARRIER && below(seed, 16))
        plan.count = (int) any_size(seed, most_bytes / plan.element->extent + 1);
    return plan;
}

void plan_avoid_mpi_bugs(struct plan *plan)
{
    /* MPICH 4.0 truncates long messages of MPI_DOUBLE_INT, and crashes on in-place
     * MPI_Reduce and MPI_Reduce_scatter. */
    if (plan->element == &elements[ELEMENT_PADDED])
        plan->element = &elements[ELEMENT_WORD];
    if (plan->collective == REDUCE || plan->collective == REDUCE_SCATTER)
        plan->in_place = false;
#ifdef MPICH
    /* On three or five nodes, some of MPICH's reductions of over 2 KiB to a root are wrong. */
    if (plan->collective == REDUCE)
        plan->count %= (int) (2048 / plan->element->extent);
#endif
    /* Both MPIs cut these calls into chunks by the extent of each rank's own type, so the types
     * must not differ. */
    if (plan_has(plan, REDUCES) || plan->collective == ALLGATHERV || plan->collective == BCAST)
        plan->is_plain = true;
    /* Open MPI 4.1 mixes up short blocks of derived types among many ranks. */
    if (plan->collective == ALLTOALL)
        plan->is_plain = true;
}

/* The number of elements that rank from sends to rank to, if no rank disagrees. */
static int agreed_count(const struct plan *plan, int from, int to)
{
    if (plan->spread == EVEN || plan->count == 0)
        return plan->count;
    if (!plan_has(plan, RECEIVES_EACH))
        from = to;
    if (!plan_has(plan, SENDS_EACH))
        to = from;
    /* In place, an all-to-all must send each rank as much as it gets back. */
    int block = plan->in_place && from > to ? to * plan->ranks + from : from * plan->ranks + to;
    uint64_t seed = scramble(plan->seed + (uint64_t) block), shared = plan->seed;
    if (plan->spread == UNEVEN)
        return below(&seed, 5) ? (int) any_size(&seed, (size_t) plan->count) : 0;
    if (plan->spread == SPARSE)
        return below(&seed, 3) ? 0 : plan->count;
    int giver = (int) below(&shared, (size_t) plan->ranks), taker = giver;
    if (plan_has(plan, SENDS_EACH) && plan_has(plan, RECEIVES_EACH))
        taker = (int) below(&shared, (size_t) plan->ranks);
    return block == giver * plan->ranks + taker ? plan->count : (int) below(&seed, 3);
}

int plan_sent(const struct plan *plan, int from, int to)
{
    return plan->odd.sends && plan->odd.rank == from ? plan->odd.count
                                                     : agreed_count(plan, from, to);
}

int plan_room(const struct plan *plan, int from, int to)
{
    return plan->odd.receives && plan->odd.rank == to ? plan->odd.count
                                                      : agreed_count(plan, from, to);
}

char *plan_values(const struct plan *plan, int from, int to, int count)
{
    size_t extent = plan->element->extent;
    char *values = allocate((size_t) count * extent + 8);
    int block = from * plan->ranks + (plan_has(plan, SENDS_EACH) ? to : 0);
    plan->element->make(values, (size_t) count, extent, scramble(~plan->seed + (uint64_t) block));
    return values;
}

void plan_print(const struct plan *plan, FILE *file)
{
    static const char *const spreads[SPREADS] = {"even", "uneven", "sparse", "one long"};
    fprintf(file, "%s on %d ranks, root %d, count %d (%s) of %s%s%s\n",
            traits[plan->collective].name, plan->ranks, plan->root, plan->count,
            spreads[plan->spread], plan->element->name, plan->in_place ? ", in place" : "",
            plan->is_plain ? ", plain" : "");
    if (plan->odd.sends || plan->odd.receives)
        fprintf(file, "  but rank %d has count %d%s%s\n", plan->odd.rank, plan->odd.count,
                plan->odd.sends ? " to send" : "", plan->odd.receives ? " to receive" : "");
}
