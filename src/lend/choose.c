/* Ranks a node's busy ranks as borrowers, by their distance and their need. */
#include "lend/choose.h"

#include <stdlib.h>

enum bm_lend_distance bm_lend_distance(const struct bm_row *a, const struct bm_row *b)
{
    /* A rank that spans NUMA nodes has no one place for its memory. On a machine that reports no
     * NUMA nodes, the index is absent in both rows. */
    if (a->index[BINDMAP_NUMA] != b->index[BINDMAP_NUMA] || a->index[BINDMAP_NUMA] == BINDMAP_SPANS)
        return BM_LEND_TOO_FAR;
    return a->index[BINDMAP_L3] >= 0 && a->index[BINDMAP_L3] == b->index[BINDMAP_L3]
               ? BM_LEND_SAME_L3
               : BM_LEND_SAME_NUMA;
}

static int all_cores(const struct bm_lend_rank *rank)
{
    return rank->cores + rank->borrowed_cores;
}

/* Whether a is a better borrower than b. Among equals the nearer local rank wins, so that ranks
 * which start to wait at the same moment tend to choose different borrowers. */
static bool is_better(const struct bm_lend_rank *lender, const struct bm_lend_rank *a,
                      const struct bm_lend_rank *b)
{
    enum bm_lend_distance to_a = bm_lend_distance(lender->row, a->row);
    enum bm_lend_distance to_b = bm_lend_distance(lender->row, b->row);
    long need = (long) a->threads * all_cores(b) - (long) b->threads * all_cores(a);
    return to_a != to_b ? to_a < to_b : need ? need > 0 : labs(a - lender) < labs(b - lender);
}

int bm_lend_choose(const struct bm_lend_rank *ranks, int count, int lender)
{
    int best = -1;
    for (int i = 0; i < count; i++)
        if (i != lender && ranks[i].threads > all_cores(&ranks[i]) &&
            bm_lend_distance(ranks[lender].row, ranks[i].row) != BM_LEND_TOO_FAR &&
            (best < 0 || is_better(&ranks[lender], &ranks[i], &ranks[best])))
            best = i;
    return best;
}
