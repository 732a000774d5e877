#include "place/node.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "create/describe.h"
#include "place/beside.h"

/* ---- Which GPUs each rank can have ---- */

static bool see_the_same(const struct bm_gpu_view *a, const struct bm_gpu_view *b)
{
    for (int i = 0; i < a->count; i++)
        if (bm_gpu_view_find(b, a->gpu[i]) < 0)
            return false;
    return a->count == b->count;
}

/* The position of the GPU that a user's list of several chooses for rank, or -1. A script can put
 * each rank's own first, and PyTorch programs count to their local rank. */
static int chosen_position(const struct bm_cards *cards, int rank)
{
    const struct bm_card *card = bm_card(cards, rank);
    if (!card->has_users_gpu_list || card->view.count < 2)
        return -1;
    for (int other = 0; other < cards->count; other++) {
        const struct bm_gpu_view *view = &bm_card(cards, other)->view;
        if (view->gpu[0] != card->view.gpu[0] && see_the_same(view, &card->view))
            return 0;
    }
    return cards->runs_pytorch && !card->hides_gpus ? rank % card->view.count : -1;
}

/* Gives whether the ranks differ in the GPUs that they can have. */
static bool fill_views(const struct bm_cards *cards, struct bm_gpu_view *views)
{
    bool differ = false;
    for (int rank = 0; rank < cards->count; rank++) {
        struct bm_gpu_view *view = &views[rank];
        *view = bm_card(cards, rank)->view;
        int chosen = chosen_position(cards, rank);
        if (chosen >= 0) {
            view->gpu[0] = view->gpu[chosen];
            view->count = 1;
        }
        differ |= !see_the_same(view, views);
    }
    return differ;
}

/* ---- The plan ---- */

static int compare_seats(const void *left, const void *right, void *cards)
{
    int a = *(const int *) left, b = *(const int *) right;
    int first = bm_card(cards, a)->seat, second = bm_card(cards, b)->seat;
    return first != second ? (first > second) - (first < second) : a - b;
}

static bindmap_status_t put_in_order(struct bm_cards *cards, int *order)
{
    for (int rank = 0; rank < cards->count; rank++)
        order[rank] = rank;
    qsort_r(order, (size_t) cards->count, sizeof *order, compare_seats, cards);
    for (int i = 1; i < cards->count; i++) {
        const struct bm_card *card = bm_card(cards, order[i]),
                             *before = bm_card(cards, order[i - 1]);
        if (card->has_seat && before->has_seat &&
            (card->seat_node != before->seat_node || card->seat == before->seat))
            return bm_fail(BINDMAP_ERR_INPUT, "the launcher did not follow the order; add the "
                                              "options that 'bindmap order --emit' prints");
    }
    return BINDMAP_OK;
}

static bindmap_status_t try_plan(struct bm_node_plan *plan, struct bm_groups_request *request)
{
    bindmap_status_t status = BINDMAP_ERR_NO_FIT;
    for (int packs = 0; packs <= 1 && status == BINDMAP_ERR_NO_FIT; packs++) {
        request->packs = packs;
        bm_masks_free(&plan->masks);
        status = bm_groups_plan(request, &plan->masks);
    }
    return status;
}

/* OMP_NUM_THREADS is the user's to set too high; the ranks then share out all the cores. */
static bindmap_status_t plan_cpus(struct bm_node_plan *plan, struct bm_groups_request *request)
{
    bindmap_status_t status = try_plan(plan, request);
    bool has_omp = false;
    for (int rank = 0; rank < plan->cards.count; rank++)
        has_omp |= bm_card(&plan->cards, rank)->threads &&
                   !bm_card(&plan->cards, rank)->are_threads_binding;
    if (status != BINDMAP_ERR_NO_FIT || !has_omp)
        return status;
    if (!plan->is_lenient)
        return bm_fail(status, "%s (the threads are OMP_NUM_THREADS's)", bindmap_last_error());
    snprintf(plan->warning, sizeof plan->warning, "OMP_NUM_THREADS: %s", bindmap_last_error());
    request->ignores_omp = true;
    return try_plan(plan, request);
}

static bindmap_status_t plan_devices(struct bm_node_plan *plan, const char *name,
                                     const struct bm_gpu_view *views)
{
    const struct bm_cards *cards = &plan->cards;
    struct bm_gpu_request request = {views->mig[0] ? 0 : bm_card(cards, 0)->ranks_per_gpu,
                                     .views = views};
    free(plan->devices);
    plan->devices = NULL;
    bindmap_free(&plan->map);
    bindmap_status_t status =
        bm_map_describe_one(name, cards->machine, &plan->masks, cards->flags, &plan->map);
    return status == BINDMAP_OK ? bm_devices_assign(plan->map, 0, &request, &plan->devices)
                                : status;
}

static bindmap_status_t note_pool(struct bm_node_plan *plan, hwloc_const_bitmap_t pool)
{
    const bindmap_machine_t *machine = plan->cards.machine;
    for (const struct bm_cpu *cpu = machine->cpu; cpu < machine->cpu + machine->cpu_count; cpu++)
        if (cpu->allowed && !hwloc_bitmap_isset(pool, (unsigned) cpu->os))
            return hwloc_bitmap_list_asprintf(&plan->within, pool) < 0 ? bm_fail_memory()
                                                                       : BINDMAP_OK;
    return BINDMAP_OK;
}

/* CPUs first and GPUs to suit them; then, if that leaves ranks far from their GPUs, the reverse. */
static bindmap_status_t make(struct bm_node_plan *plan, const char *name, hwloc_bitmap_t pool,
                             int *order, struct bm_gpu_view *views)
{
    struct bm_cards *cards = &plan->cards;
    struct bm_groups_request request = {cards, order, pool, NULL, false, false};
    bool are_gpus_chosen = fill_views(cards, views), has_moved = false;

    bindmap_status_t status = put_in_order(cards, order);
    if (status == BINDMAP_OK)
        status = bm_cards_pool(cards, pool);
    if (status == BINDMAP_OK)
        status = note_pool(plan, pool);
    if (status == BINDMAP_OK)
        status = plan_cpus(plan, &request);
    if (status == BINDMAP_OK)
        status = plan_devices(plan, name, views);
    if (status == BINDMAP_OK)
        status =
            bm_move_beside_gpus(request, plan->devices, are_gpus_chosen, &plan->masks, &has_moved);
    return status == BINDMAP_OK && has_moved ? plan_devices(plan, name, views) : status;
}

bindmap_status_t bm_node_plan_make(struct bm_node_plan *plan, const char *name)
{
    hwloc_bitmap_t pool = hwloc_bitmap_alloc();
    int *order = calloc((size_t) plan->cards.count, sizeof *order);
    struct bm_gpu_view *views = calloc((size_t) plan->cards.count, sizeof *views);
    bindmap_status_t status =
        pool && order && views ? make(plan, name, pool, order, views) : bm_fail_memory();
    free(views);
    free(order);
    hwloc_bitmap_free(pool);
    return status;
}

bindmap_status_t bm_node_plan_places(const struct bm_node_plan *plan, int rank,
                                     struct bm_masks *places)
{
    const struct bm_card *card = bm_card(&plan->cards, rank);
    int words, threads = card->threads;
    if (threads == 0 && card->smt == BM_SMT_ON)
        threads = hwloc_bitmap_weight(plan->masks.mask[rank]);
    return bm_places_default(plan->cards.machine, bm_map_mask(plan->map, rank, &words), threads,
                             places);
}

bool bm_node_plan_mig(const struct bm_node_plan *plan, int rank, char uuid[64])
{
    const char *first = bm_card(&plan->cards, rank)->view.mig;
    int position = 0, count = 0;
    for (int other = 0; *first && other < plan->cards.count; other++) {
        bool has_same_list = strcmp(bm_card(&plan->cards, other)->view.mig, first) == 0;
        position += has_same_list && other < rank;
        count += has_same_list;
    }
    return count > 0 && bm_mig_choose(position, count, uuid);
}

void bm_node_plan_free(struct bm_node_plan *plan)
{
    free(plan->devices);
    bindmap_free(&plan->map);
    bm_masks_free(&plan->masks);
    free(plan->within);
    free(plan->cards.bytes);
    free(plan->cards.machine);
}
