/* Tests how the files of segments are created, shared and removed. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shm/segment.h"
#include "support/unit.h"

static char folder[] = "/dev/shm/bindmap-test-XXXXXX";

/* Count the files in the directory of segments, and check that each has mode 0600. */
static size_t count_files(void)
{
    glob_t found;
    size_t count = glob("*", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count; i++) {
        struct stat file;
        assert_same(stat(found.gl_pathv[i], &file), 0);
        assert_same(file.st_mode & 0777, 0600);
    }
    globfree(&found);
    return count;
}

/* Start a process that creates a segment and stops while it still holds the file's lock. */
static pid_t start_creator(void)
{
    pid_t child = fork();
    if (child == 0) {
        struct bm_segment segment;
        alarm(30);
        if (bm_segment_create(4096, 4096, &segment) == BINDMAP_OK)
            raise(SIGSTOP);
        _exit(1);
    }
    int how;
    waitpid(child, &how, WUNTRACED);
    assert_true(WIFSTOPPED(how));
    return child;
}

static void end(pid_t child)
{
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void only_files_of_dead_jobs_are_swept(void **state)
{
    (void) state;
    pid_t first = start_creator();
    pid_t second = start_creator();
    assert_same(count_files(), 2);
    end(first);
    pid_t third = start_creator();
    assert_same(count_files(), 2);
    end(second);
    end(third);

    const char *foreign = "bindmap-0123456789abcdef0123456789abcdef";
    assert_same(mknod(foreign, S_IFREG | 0600, 0), 0);
    bool is_foreign = chown(foreign, 12345, 12345) == 0;
    struct bm_segment segment;
    assert_ok(bm_segment_create(4096, 4096, &segment));
    bm_segment_free(&segment);
    assert_same(count_files(), is_foreign);
    unlink(foreign);
}

static void attached_segments_outlive_their_name(void **state)
{
    (void) state;
    struct bm_segment made;
    struct bm_segment found;
    assert_ok(bm_segment_create(8192, 4096, &made));
    assert_ok(bm_segment_attach(made.name, made.size, &found));
    assert_ok(bm_segment_reserve(&found, 4096, 4096));
    bm_segment_close(&made);
    assert_same(count_files(), 0);
    ((char *) made.base)[8191] = 7;
    assert_same(((char *) found.base)[8191], 7);
    bm_segment_free(&found);
    assert_same(bm_segment_attach(made.name, made.size, &found), BINDMAP_ERR_SYSTEM);
    assert_same(errno, ENOENT);
    bm_segment_free(&made);
}

static void too_much_is_refused(void **state)
{
    (void) state;
    struct bm_segment segment;
    assert_same(bm_segment_create((size_t) 1 << 50, 0, &segment), BINDMAP_ERR_SYSTEM);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 16, limit.rlim_max});
    bindmap_status_t status = bm_segment_create(1 << 20, 1 << 20, &segment);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_same(status, BINDMAP_ERR_SYSTEM);
    assert_same(count_files(), 0);
}

int main(void)
{
    /* A process removes stale files only once, so the test of that comes first. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_files_of_dead_jobs_are_swept),
        cmocka_unit_test(attached_segments_outlive_their_name),
        cmocka_unit_test(too_much_is_refused),
    };
    if (!mkdtemp(folder) || chdir(folder) < 0 || setenv("BINDMAP_SHM_DIR", folder, 1) < 0)
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failed;
}
