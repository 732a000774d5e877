/* Loads a saved report or profile, for the option --from. */
#ifndef BM_CLI_READ_LOAD_H
#define BM_CLI_READ_LOAD_H

#include "report/report.h"

/* Rebuild the map and the report from a file ("-" is standard input) or a stream. The report still
 * needs bm_report_finish. The caller frees both. Fails with BINDMAP_ERR_INPUT. */
bindmap_status_t cli_load_file(const char *path, bindmap_t **map, struct bm_report **report);
bindmap_status_t cli_load(FILE *in, bindmap_t **map, struct bm_report **report);

#endif
