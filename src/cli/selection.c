/* Opens the job for explain, bench and tune, and loads what the choice of algorithms depends on. */
#include "cli/selection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/live.h"
#include "coll/select/rules.h"
#include "map/map.h"

#define SEPARATORS ", "

/* Set is_wanted for the collectives in the list names, or for all if names is NULL. */
static int choose_collectives(const char *names, bool *is_wanted)
{
    for (enum bm_collective collective = 0; collective < BM_COLLECTIVES; collective++)
        is_wanted[collective] = !names;
    while (names && *names) {
        names += strspn(names, SEPARATORS);
        enum bm_collective collective;
        if (bm_rules_collective(&names, &collective) != BINDMAP_OK)
            return cli_status(BINDMAP_ERR_INPUT, "--collective");
        is_wanted[collective] = true;
    }
    return CLI_OK;
}

static bindmap_status_t load_rules_and_traits(struct cli_selection *selection)
{
    bindmap_status_t status =
        cli_is_printing_rank() ? bm_rules_load_setting(&selection->rules) : BINDMAP_OK;
    return status == BINDMAP_OK ? bm_comm_traits_of(selection->job.map, &selection->traits)
                                : status;
}

int cli_selection_open(struct cli_selection *selection)
{
    int code = choose_collectives(selection->names, selection->is_wanted);
    if (code == CLI_OK)
        code = cli_job_open(&selection->source, &selection->job);
    if (code != CLI_OK)
        return code;
    bindmap_status_t status = load_rules_and_traits(selection);
    return cli_status(selection->job.is_live ? cli_live->agree(status) : status, NULL);
}

int cli_selection_close(struct cli_selection *selection, int code)
{
    free(selection->rules.rule);
    return cli_job_close(&selection->job, code);
}

void cli_selection_print_job(FILE *out, const struct cli_selection *selection)
{
    const struct bm_comm_traits *traits = &selection->traits;
    const bindmap_t *map = selection->job.map;
    int size = bindmap_size(map);
    fprintf(out, "%d rank%s on %d %snode%s (nodes=%d ranks=%d levels=%d crowded=%s)\n", size,
            size == 1 ? "" : "s", traits->nodes,
            bm_map_flags(map) & BM_BIND_MAP_PRETEND ? "pretend " : "",
            traits->nodes == 1 ? "" : "s", traits->nodes, traits->ranks, traits->levels,
            traits->crowded ? "yes" : "no");
}

struct cli_size_text cli_size_text(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; bytes && bytes % 1024 == 0 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    struct cli_size_text size;
    snprintf(size.text, sizeof size.text, "%" PRIu64 " %s", bytes, units[unit]);
    return size;
}
