/* Makes each node's board, and lets the main thread lend from the MPI's idle point. */
#include "preload/idle/lending.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "comm/create.h"
#include "comm/exchange.h"
#include "map/map.h"
#include "place/thread/counts.h"
#include "preload/call_chain.h"
#include "preload/profile/counters.h"
#include "preload/profile/recording.h"
#include "preload/variables.h"
#include "shm/wait.h"
#include "util/error.h"
#include "util/settings.h"

bool bm_is_lending;
atomic_bool bm_has_made_window;

static struct bm_lender lender;
static pthread_t lending_thread;

/* These are never freed, since the program's threads can pin themselves until the process ends. */
static bindmap_t *map;
static bindmap_array_t *board;
static int *node_ranks; /* by local rank */

static bool is_lending_thread(void)
{
    return pthread_equal(pthread_self(), lending_thread);
}

static bool lend_when_idle(void)
{
    return bm_is_lending && is_lending_thread() && bm_lender_idle(&lender);
}

/* A nonblocking collective does not count, since the rank may have entered it long ago. Nor does
 * one with a transfer, which some ranks can leave before the others have entered it. */
static bool needs(const struct bm_thread_call *own, const struct bm_awaited *awaited, int rank)
{
    if (awaited->kind == BM_AWAITS_RANK)
        return awaited->rank == rank;
    if (awaited->kind != BM_AWAITS_COLLECTIVE || awaited->call != own->call ||
        own->transfer.receiving || awaited->group < 0)
        return false;
    struct bm_group group = bm_slot_group(bm_own_slot, awaited->group);
    return bm_group_has(&group, rank);
}

static uint64_t depends_on(int local_rank)
{
    const struct bm_thread_call *own = bm_own_call();
    bool depends = own->awaited_count > 0 && !bm_has_made_window;
    for (int i = 0; depends && i < own->awaited_count; i++)
        depends = needs(own, &own->awaited[i], node_ranks[local_rank]);
    return depends ? own->start : 0;
}

static bindmap_status_t join_board(void)
{
    int node = bindmap_node(map, map->rank), local = bindmap_local_rank(map, map->rank);
    struct bm_board_entry *entries = bindmap_array_data(board);
    int size = bindmap_node_size(map, node);
    node_ranks = calloc((size_t) size, sizeof *node_ranks);
    if (!node_ranks || !bm_recording_start_unwatched() ||
        !bm_lender_start(&lender, (struct bm_board){entries, bm_map_bind_map(map, node)}, local,
                         bm_setting_int(BM_VARIABLE_LEND, 1), depends_on))
        return bm_fail_memory();
    bindmap_node_ranks(map, node, node_ranks, size);
    bm_call_chains_shim()->share_pins(&entries[local].pins);
    /* LLVM's runtime pins by the system call itself, which the preload does not see. */
    if (bm_thread_pinning_variable())
        entries[local].pins.covers_all = true;
    return BINDMAP_OK;
}

bool bm_lending_start(bool counts_use)
{
    bindmap_status_t status = bm_comm_create_without_devices(MPI_COMM_WORLD, BINDMAP_OK, &map);
    if (status == BINDMAP_OK && bm_map_flags(map) & BM_BIND_MAP_PRETEND)
        return false;
    int largest = 0;
    for (int node = 0; status == BINDMAP_OK && node < bindmap_node_count(map); node++)
        largest = bindmap_node_size(map, node) > largest ? bindmap_node_size(map, node) : largest;
    if (status == BINDMAP_OK)
        status = bindmap_array_create(map, BINDMAP_NODE,
                                      (size_t) largest * sizeof(struct bm_board_entry), 0, &board);
    bool lends = bm_setting(BM_VARIABLE_LEND);
    status = bm_comm_agree(MPI_COMM_WORLD, status || !lends ? status : join_board());
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (status != BINDMAP_OK && rank == 0)
        fprintf(stderr, "bindmap: --lend: %s; no cores are lent\n", bindmap_last_error());
    if (status != BINDMAP_OK || !lends)
        return false;
    lender.counts_use = counts_use;
    lending_thread = pthread_self();
    bm_is_lending = true;
    bm_before_yield = lend_when_idle;
    return true;
}

void bm_lending_finish(void)
{
    PMPI_Barrier(MPI_COMM_WORLD);
    bm_lending_leave();
    bm_is_lending = false;
}

struct bm_lend_totals bm_lending_totals(void)
{
    /* The use is an estimate from the borrowers' CPU clocks, which can stray past these bounds. */
    struct bm_lend_totals totals = lender.totals;
    totals.used = totals.used < 0 ? 0 : totals.used > totals.lent ? totals.lent : totals.used;
    return totals;
}

void bm_lending_enter_call(void)
{
    if (is_lending_thread())
        bm_lender_enter(&lender);
    else
        bm_lender_enter_elsewhere(&lender);
}

void bm_lending_leave_call(void)
{
    if (!is_lending_thread() || !bm_lender_leave(&lender))
        return;
    struct bm_lend_totals totals = bm_lending_totals();
    atomic_store_explicit(&bm_own_slot->lent_seconds, totals.lent, memory_order_relaxed);
    atomic_store_explicit(&bm_own_slot->lent_used_seconds, totals.used, memory_order_relaxed);
}
