/* A libFuzzer target for the reader of parts. The input is the part of one node of a job with 4
 * ranks on 2 nodes. It must be possible to join any input, and to print who waits for whom. */
#include <stdlib.h>

#include "cli/read/join.h"
#include "cli/render/waits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char hosts[2][BM_NAME_SIZE] = {""};
    struct cli_join join = {NULL, 2, fmemopen((void *) data, size, "r"), 0, hosts};
    if (!join.own_part)
        return 0;
    struct bm_profile *profile;
    FILE *nowhere = fopen("/dev/null", "w");
    if (!nowhere || bm_profile_new(4, &profile) != BINDMAP_OK)
        abort();
    /* Every file is newer than this start, so addr2line is run on none. */
    profile->run = (struct bm_profile_run){.started = -1, .parts_id = 1};
    if (cli_join_parts(&join, profile) != BINDMAP_OK)
        abort();
    cli_print_waits(nowhere, profile);
    for (int rank = 0; rank < profile->rank_count; rank++)
        bm_profile_write_rank(nowhere, &profile->ranks[rank]);
    bm_profile_free(profile);
    fclose(nowhere);
    fclose(join.own_part);
    return 0;
}
