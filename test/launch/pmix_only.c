/* A program that makes a map through PMIx, twice, without MPI. Rank 0 prints the host, node, local
 * rank and core of every rank. */
#include <stdio.h>

#include "bindmap.h"

int main(void)
{
    for (int round = 0; round < 2; round++) {
        bindmap_t *map;
        if (bindmap_create_pmix(0, &map) != BINDMAP_OK) {
            fprintf(stderr, "%s\n", bindmap_last_error());
            return 1;
        }
        for (int rank = 0; round == 1 && bindmap_rank(map) == 0 && rank < bindmap_size(map); rank++)
            printf("%s/%d/%d/%d ", bindmap_node_name(map, bindmap_node(map, rank)),
                   bindmap_node(map, rank), bindmap_local_rank(map, rank),
                   bindmap_index(map, rank, BINDMAP_CORE));
        bindmap_free(&map);
    }
    return 0;
}
