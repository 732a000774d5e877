/* The rules file, which BINDMAP_RULES names. docs/tuning.md describes its format. */
#ifndef BM_COLL_RULES_H
#define BM_COLL_RULES_H

#include <stdio.h>

#include "coll/select/select.h"

#define BM_RULES_VARIABLE "BINDMAP_RULES"
#define BM_RULES_FORMAT 1
#define BM_MAX_RULES_BYTES (1 << 20)

/* Read the rules file that BINDMAP_RULES names. If that is not set, there are no rules. The caller
 * frees rules->rule with free(). Fails with BINDMAP_ERR_INPUT and a message that names the file and
 * the bad line. */
bindmap_status_t bm_rules_load_setting(struct bm_rules *rules);

/* Read rules in the same way from an open stream. name is the file's name for error messages. */
bindmap_status_t bm_rules_read(FILE *in, const char *name, struct bm_rules *rules);

/* Write the line that a file starts with, and the line of one rule. */
void bm_rules_write_format(FILE *out);
void bm_rules_write_rule(FILE *out, const struct bm_rule *rule);

/* Parsers that the command's options use too: for a number with an optional unit (4096, 4K, 4 KiB),
 * and for a collective (bcast, MPI_Bcast). Each moves *text past the word and the blanks after
 * it. */
bool bm_rules_number(const char **text, uint64_t *number);
bindmap_status_t bm_rules_collective(const char **text, enum bm_collective *collective);

#endif
