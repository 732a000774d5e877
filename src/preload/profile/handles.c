/* Asks the MPI for the ranks of a new object, gives it an id, and publishes its group in the
 * slot. */
#include "preload/profile/handles.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Entries are never freed or unlinked, so a thread can walk a chain while another changes it. */
struct bm_handle *_Atomic bm_handles[1 << BM_HANDLE_BITS];

/* No MPI function is called under the lock, since a callback of the program's can get here from
 * inside the MPI. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int run_count;

/* For each group of the slot, how many communicators have been made from it with no parent. */
static uint64_t parentless_counts[BM_SLOT_GROUPS];

/* Return the position of group in the slot, where it is added if it is new. Returns -1 if there is
 * no room. The caller holds the lock. */
static int publish_group(const struct bm_group *group)
{
    struct bm_rank_slot *slot = bm_own_slot;
    int position = 0;
    for (; position < slot->group_count; position++)
        if (slot->groups[position].id == group->id)
            return position;
    if (position == BM_SLOT_GROUPS ||
        group->run_count > slot->job.rank_count + BM_SLOT_SPARE_RUNS - run_count)
        return -1;
    memcpy(bm_slot_runs(slot) + run_count, group->runs,
           (size_t) group->run_count * sizeof *group->runs);
    slot->groups[position] =
        (struct bm_slot_group){group->id, .first_run = run_count, .run_count = group->run_count};
    run_count += group->run_count;
    return slot->group_count++;
}

/* Fill in the ranks of members from group, which this frees. Returns false if memory ran out. */
static bool translate(MPI_Group group, struct bm_handle *members)
{
    MPI_Group world;
    PMPI_Group_size(group, &members->size);
    int size = members->size, *own = calloc((size_t) size + 1, sizeof *own);
    int *ranks = calloc((size_t) size + 2, sizeof *ranks);
    bool has_memory = own && ranks, is_regular = true, is_in_job = true;
    for (int i = 0; has_memory && i < size; i++)
        own[i] = ranks[i] = i;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    if (has_memory && group != world) /* Open MPI searches the whole world for each rank */
        PMPI_Group_translate_ranks(group, size, own, world, ranks);
    PMPI_Group_free(&world);
    PMPI_Group_free(&group);
    free(own);
    for (int i = 0; has_memory && i < size; i++) {
        is_in_job = is_in_job && ranks[i] != MPI_UNDEFINED;
        ranks[i] = ranks[i] == MPI_UNDEFINED ? BM_RANK_OF_OTHER_JOB : ranks[i];
        is_regular = is_regular && (i < 2 || ranks[i] - ranks[i - 1] == ranks[1] - ranks[0]);
    }
    struct bm_group set = {0};
    members->group = -1;
    if (has_memory && is_in_job && (has_memory = bm_group_make(ranks, size, &set))) {
        pthread_mutex_lock(&lock);
        members->group = publish_group(&set);
        pthread_mutex_unlock(&lock);
    }
    free(set.runs);
    if (has_memory && !is_regular) {
        members->world_ranks = ranks;
        return true;
    }
    if (has_memory) {
        members->first = ranks[0];
        members->stride = ranks[1] - ranks[0];
    }
    free(ranks);
    return has_memory;
}

static bool translate_comm(MPI_Comm comm, struct bm_handle *members)
{
    MPI_Group group;
    int is_inter = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    members->is_inter = is_inter;
    return translate(group, members);
}

/* The members of an object have all made it in the same collective on its parent, so each can work
 * its id out alone. Without a parent, they make the objects of one group in the same order. */
static uint64_t make_id(const struct bm_handle *members, const struct bm_handle *parent)
{
    if (members->group < 0 || members->is_inter)
        return 0;
    uint64_t origin[2] = {0};
    if (parent && parent->id) {
        origin[0] = parent->id;
        origin[1] = parent->collective_count;
    } else {
        pthread_mutex_lock(&lock);
        origin[1] = ++parentless_counts[members->group];
        pthread_mutex_unlock(&lock);
    }
    return bm_short_id(bm_own_slot->groups[members->group].id, origin, sizeof origin);
}

/* Put a copy of made in the table, unless another thread has just added the handle. The table takes
 * over made->world_ranks. */
static struct bm_handle *insert(uintptr_t handle, const struct bm_handle *made)
{
    struct bm_handle *_Atomic *chain = &bm_handles[BM_HANDLE_HASH(handle, BM_HANDLE_BITS)];
    pthread_mutex_lock(&lock);
    struct bm_handle *known = bm_handle_find(handle), *entry = known ? NULL : *chain;
    while (entry && entry->handle)
        entry = entry->next;
    if (!known && !entry && (entry = calloc(1, sizeof *entry))) {
        entry->next = *chain;
        *chain = entry;
    }
    if (entry) {
        size_t start = offsetof(struct bm_handle, size);
        memcpy((char *) entry + start, (const char *) made + start, sizeof *made - start);
        entry->handle = handle;
    }
    pthread_mutex_unlock(&lock);
    if (!entry)
        free(made->world_ranks);
    else if (made->id)
        bm_counters_enter_collective(made->id, 0);
    return known ? known : entry;
}

void bm_handle_add(MPI_Comm comm, MPI_Comm parent)
{
    struct bm_handle made = {0};
    if (comm == MPI_COMM_NULL)
        return;
    bm_handle_forget((uintptr_t) comm);
    if (!translate_comm(comm, &made))
        return;
    made.id = make_id(&made, bm_handle_find((uintptr_t) parent));
    insert((uintptr_t) comm, &made);
}

void bm_handle_add_copy(uintptr_t handle, MPI_Comm parent)
{
    const struct bm_handle *original = bm_handle_find((uintptr_t) parent);
    bm_handle_forget(handle);
    if (!original && !(original = bm_handle_add_unseen(parent, MPI_WIN_NULL)))
        return;
    struct bm_handle made = {.size = original->size,
                             .first = original->first,
                             .stride = original->stride,
                             .group = original->group,
                             .is_inter = original->is_inter};
    if (original->world_ranks) {
        size_t size = (size_t) made.size * sizeof *made.world_ranks;
        if (!(made.world_ranks = malloc(size)))
            return;
        memcpy(made.world_ranks, original->world_ranks, size);
    }
    made.id = make_id(&made, original);
    insert(handle, &made);
}

struct bm_handle *bm_handle_add_unseen(MPI_Comm comm, MPI_Win win)
{
    struct bm_handle made = {0};
    MPI_Group group;
    if (win == MPI_WIN_NULL)
        return translate_comm(comm, &made) ? insert((uintptr_t) comm, &made) : NULL;
    PMPI_Win_get_group(win, &group);
    return translate(group, &made) ? insert((uintptr_t) win, &made) : NULL;
}

void bm_handle_forget(uintptr_t handle)
{
    pthread_mutex_lock(&lock);
    struct bm_handle *members = bm_handle_find(handle);
    if (members) {
        members->handle = 0;
        free(members->world_ranks);
    }
    pthread_mutex_unlock(&lock);
}
