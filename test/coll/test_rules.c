/* Tests of reading and writing rules files. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "coll/select/rules.h"

#define ANY                                                                                        \
    {                                                                                              \
        0, UINT64_MAX                                                                              \
    }
#define COUNT(array) (sizeof(array) / sizeof *(array))

static bindmap_status_t read_bytes(const char *text, size_t size, struct bm_rules *rules)
{
    FILE *in = fmemopen((void *) text, size, "r");
    bindmap_status_t status = bm_rules_read(in, "FILE", rules);
    fclose(in);
    return status;
}

static bindmap_status_t read_text(const char *text, struct bm_rules *rules)
{
    return read_bytes(text, strlen(text), rules);
}

static void assert_error(bindmap_status_t status, const char *part)
{
    assert_int_equal(status, BINDMAP_ERR_INPUT);
    if (!strstr(bindmap_last_error(), part))
        fail_msg("'%s' lacks '%s'", bindmap_last_error(), part);
}

static void assert_rule(const struct bm_rule *got, const struct bm_rule *expected)
{
    assert_int_equal(got->collective, expected->collective);
    assert_int_equal(got->algorithm, expected->algorithm);
    assert_memory_equal(&got->bytes, &expected->bytes, sizeof got->bytes);
    assert_memory_equal(&got->nodes, &expected->nodes, sizeof got->nodes);
    assert_memory_equal(&got->ranks, &expected->ranks, sizeof got->ranks);
    assert_memory_equal(&got->levels, &expected->levels, sizeof got->levels);
    assert_memory_equal(&got->crowded, &expected->crowded, sizeof got->crowded);
}

/* The rules in format1.rules. */
static const struct bm_rule saved[] = {
    {BM_BARRIER, ANY, {1, 1}, {8, 8}, {2, 2}, {0, 0}, BM_ALGORITHM_TREE, 3, NULL},
    {BM_ALLREDUCE, {0, 1024}, {1, 1}, {8, 8}, {2, 2}, {0, 0}, BM_ALGORITHM_FLAT, 4, NULL},
    {BM_ALLREDUCE, {1025, UINT64_MAX}, ANY, {2, 16}, ANY, ANY, BM_ALGORITHM_SLICES, 5, NULL},
    {BM_BCAST, {65536, 16777216}, {2, UINT64_MAX}, ANY, ANY, {1, 1}, BM_ALGORITHM_MPI, 6, NULL},
    {BM_REDUCE_SCATTER_BLOCK, ANY, ANY, ANY, ANY, ANY, BM_ALGORITHM_MPI, 8, NULL},
};

static void assert_saved(struct bm_rules rules)
{
    assert_int_equal(rules.count, COUNT(saved));
    for (size_t i = 0; i < COUNT(saved); i++)
        assert_rule(&rules.rule[i], &saved[i]);
}

static bindmap_status_t load(const char *path, struct bm_rules *rules)
{
    setenv(BM_RULES_VARIABLE, path, 1);
    return bm_rules_load_setting(rules);
}

static void test_format_1_still_opens(void **state)
{
    (void) state;
    char path[4096];
    snprintf(path, sizeof path, "%s/test/coll/format1.rules",
             getenv("srcdir") ? getenv("srcdir") : "..");
    struct bm_rules rules;
    assert_int_equal(load(path, &rules), BINDMAP_OK);
    assert_saved(rules);
    for (size_t i = 0; i < COUNT(saved); i++)
        assert_int_equal(rules.rule[i].line, saved[i].line);
    free(rules.rule);
}

static void test_written_rules_read_back(void **state)
{
    (void) state;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bm_rules_write_format(out);
    for (size_t i = 0; i < COUNT(saved); i++)
        bm_rules_write_rule(out, &saved[i]);
    fclose(out);
    struct bm_rules rules;
    assert_int_equal(read_text(text, &rules), BINDMAP_OK);
    assert_saved(rules);
    free(rules.rule);
    free(text);
}

static void test_files_as_people_save_them(void **state)
{
    (void) state;
    static const char *const texts[] = {
        "\357\273\277format 1\r\nbcast host nodes=2- crowded=yes bytes=64K-16M\r\n\r\n",
        "# ours\n\n  FORMAT\t1  # of 1\n\tMPI_Bcast HOST Bytes=64k-16m Crowded=YES Nodes=2-",
        "format 1\nbcast host nodes = 2 - crowded = yes bytes = 64 KiB - 16 MB # why\n",
        "format 1\r# ours\rbcast host nodes=2- crowded=yes bytes=64K-16M\r",
        "format 1\nformat 1\nbcast host nodes=2- crowded=yes bytes=65536B-16777216\n",
    };
    for (size_t i = 0; i < COUNT(texts); i++) {
        struct bm_rules rules;
        assert_int_equal(read_text(texts[i], &rules), BINDMAP_OK);
        assert_int_equal(rules.count, 1);
        assert_rule(&rules.rule[0], &saved[3]);
        free(rules.rule);
    }
}

static void test_a_bad_line_is_named(void **state)
{
    (void) state;
    static const char *const lines[][2] = {
        {"bcasts flat", "'bcasts' is not a collective"},
        {"bcast", "bcast needs one of its algorithms (host, flat, tree, binary, ring)"},
        {"barrier slices", "not 'slices'"},
        {"bcast flat size=8", "'size=8' is not a condition"},
        {"bcast flat bytes", "'bytes' is not a condition"},
        {"bcast flat bytes=", "bytes: '' is not a number"},
        {"bcast flat bytes=9-8", "bytes: '9-8' is not"},
        {"bcast flat bytes=-8", "bytes: '-8' is not"},
        {"bcast flat bytes=1.5M", "bytes: '1.5M' is not"},
        {"bcast flat bytes=1,024", "bytes: '1,024' is not"},
        {"bcast flat bytes=8T", "bytes: '8T' is not"},
        {"bcast flat bytes=18446744073709551616", "is not a number"},
        {"bcast flat bytes=17179869184G", "is not a number"},
        {"bcast flat crowded=maybe", "crowded: 'maybe' is not yes or no"},
        {"bcast flat ranks=2 ranks=4", "ranks is given twice"},
        {"format 2", "reads format 1, not 2"},
    };
    for (size_t i = 0; i < COUNT(lines); i++) {
        char text[200];
        struct bm_rules rules;
        snprintf(text, sizeof text, "format 1\r\n\r\n# note\r\n%s\r\nbcast flat\r\n", lines[i][0]);
        bindmap_status_t status = read_text(text, &rules);
        assert_error(status, "FILE: line 4: ");
        assert_error(status, lines[i][1]);
    }
}

static void test_other_files_are_refused(void **state)
{
    (void) state;
    struct bm_rules rules;
    assert_error(read_text("bcast flat\n", &rules), "line 1: a rules file starts with");
    assert_error(read_text("# nothing\n", &rules), "has no 'format 1' line");
    assert_error(read_bytes("\xff\xfe"
                            "f\0o\0",
                            6, &rules),
                 "save it as ASCII or UTF-8");
    assert_error(load("/no/such/file", &rules), "/no/such/file: No such file");
    assert_error(load("/", &rules), "Is a directory");
    assert_error(load("/dev/zero", &rules), "not plain text");
    static char comments[BM_MAX_RULES_BYTES + 1] = "format 1\n";
    memset(comments + strlen(comments), '#', sizeof comments - strlen(comments));
    assert_error(read_bytes(comments, sizeof comments, &rules), "over 1 MiB");
    assert_int_equal(read_bytes(comments, BM_MAX_RULES_BYTES, &rules), BINDMAP_OK);
    free(rules.rule);
}

static void test_the_number_of_rules_is_limited(void **state)
{
    (void) state;
    static char text[16 * (BM_MAX_RULES + 2)];
    char *end = stpcpy(text, "format 1\n");
    for (int i = 0; i < BM_MAX_RULES; i++)
        end = stpcpy(end, "bcast flat\n");
    struct bm_rules rules;
    assert_int_equal(read_text(text, &rules), BINDMAP_OK);
    assert_int_equal(rules.count, BM_MAX_RULES);
    free(rules.rule);
    stpcpy(end, "bcast flat\n");
    assert_error(read_text(text, &rules), "at most 4096 rules");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_format_1_still_opens),
        cmocka_unit_test(test_written_rules_read_back),
        cmocka_unit_test(test_files_as_people_save_them),
        cmocka_unit_test(test_a_bad_line_is_named),
        cmocka_unit_test(test_other_files_are_refused),
        cmocka_unit_test(test_the_number_of_rules_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
