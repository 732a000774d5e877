/* Writes the file of --report as MPI starts, and that of --profile as it ends. */
#include "preload/profile/save.h"

#include <stdlib.h>
#include <string.h>

#include "bindmap_mpi.h"
#include "comm/report.h"
#include "preload/profile/gather.h"
#include "preload/variables.h"
#include "util/error.h"
#include "util/settings.h"

static bindmap_t *map;

/* Only rank 0 has these. The path is copied, since the program may change its environment. */
static struct bm_report *report;
static char *profile_path;

static void print_error(const char *option, bindmap_status_t status)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (status != BINDMAP_OK && rank == 0)
        fprintf(stderr, "bindmap: %s: %s\n", option, bindmap_last_error());
}

static void free_all(void)
{
    bm_report_free(report);
    report = NULL;
    free(profile_path);
    bindmap_free(&map);
}

void bm_save_start(bool reports, bool profiles)
{
    if (!reports && !profiles)
        return;
    bindmap_status_t status = bindmap_create(MPI_COMM_WORLD, 0, &map);
    if (status == BINDMAP_OK)
        status = bm_report_gather(map, 0, &report);
    if (reports)
        print_error("--report",
                    report ? bm_report_save(bm_setting(BM_VARIABLE_REPORT), report) : status);
    if (profiles)
        print_error("--profile", status);
    if (!profiles || status != BINDMAP_OK)
        free_all();
    else if (report)
        profile_path = strdup(bm_setting(BM_VARIABLE_PROFILE));
    bm_profile_start_clock();
}

void bm_save_finish(void)
{
    if (!map)
        return;
    struct bm_profile *profile = NULL;
    bindmap_status_t status = bm_profile_gather(&profile);
    if (status == BINDMAP_OK && report) {
        report->profile = profile;
        status = profile_path ? bm_report_save(profile_path, report) : bm_fail_memory();
    }
    print_error("--profile", status);
    free_all();
}
