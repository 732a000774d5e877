/* The rules file, which BINDMAP_RULES names. */
#ifndef BM_COLL_RULES_H
#define BM_COLL_RULES_H

#include "coll/select.h"

/* Read the file at path. The caller frees rules->rule with free(). Fails with BINDMAP_ERR_INPUT
 * and a line that names the file and the bad line. */
bindmap_status_t bm_rules_load(const char *path, struct bm_rules *rules);

#endif
