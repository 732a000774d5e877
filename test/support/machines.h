/* Run a unit test on every machine description that is at hand. */
#ifndef TEST_SUPPORT_MACHINES_H
#define TEST_SUPPORT_MACHINES_H

#include <fts.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Call check on each XML file under folder, at any depth, and return how many there were. */
static inline int for_each_xml_file(char *folder, void (*check)(const char *path))
{
    int count = 0;
    FTS *tree = fts_open((char *[]){folder, NULL}, FTS_LOGICAL, NULL);
    if (!tree)
        return 0;
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        const char *suffix = strrchr(entry->fts_name, '.');
        if (entry->fts_info == FTS_F && suffix && strcmp(suffix, ".xml") == 0) {
            check(entry->fts_path);
            count++;
        }
    }
    fts_close(tree);
    return count;
}

/* Call check on each machine that test/tools/machines.py wrote into the build folder, and then on
 * each real one in BINDMAP_TEST_TOPOLOGIES, if that is set. The test fails if either folder is
 * empty. */
static inline void for_each_machine(void (*check)(const char *path))
{
    const char *build = getenv("builddir");
    char generated[4096], *real = getenv("BINDMAP_TEST_TOPOLOGIES");
    snprintf(generated, sizeof generated, "%s/test/machines", build ? build : ".");
    if (for_each_xml_file(generated, check) == 0)
        fail_msg("%s is empty: run this from a build folder, after make check TESTS=", generated);
    if (real && *real && for_each_xml_file(real, check) == 0)
        fail_msg("BINDMAP_TEST_TOPOLOGIES: %s has no XML file", real);
}

#endif
