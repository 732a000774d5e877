/* Takes the locks of departures, and waits for them. */
#include "launch/departure.h"

#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

#include "util/hash.h"

/* The wait ends after about 10 seconds, in case a rank was left in a fence by an error. */
#define TRIES 10000
#define PAUSE_US 1000

struct bm_departure bm_departure_announce(const char *job)
{
    /* Each call has its own byte, or a slow rank would wait for a fast rank's next departure. */
    static unsigned calls;
    calls++;
    struct bm_id id = bm_hash(bm_hash_text(BM_ID_NONE, job), &calls, sizeof calls);
    /* This file stands for the host name. It must not be that of claims.c, since closing a file
     * drops all of the process's locks on it. */
    struct bm_departure departure = {open("/proc/self/ns/uts", O_RDONLY | O_CLOEXEC),
                                     (int64_t) (id.word[0] >> 2)};
    fcntl(departure.file, F_SETLK,
          &(struct flock){.l_type = F_RDLCK, .l_start = departure.byte, .l_len = 1});
    return departure;
}

static bool is_held(struct bm_departure departure)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = departure.byte, .l_len = 1};
    return fcntl(departure.file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void bm_departure_wait(struct bm_departure departure)
{
    if (departure.file < 0)
        return;
    fcntl(departure.file, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    for (int i = 0; i < TRIES && is_held(departure); i++)
        usleep(PAUSE_US);
    close(departure.file);
}
