/* Closes the descriptors that a process has inherited from a rank. */
#include "cli/detach.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

void cli_close_all_but(int first, int second)
{
    DIR *descriptors = opendir("/proc/self/fd");
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        int number = (int) strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && number != STDERR_FILENO && number != first &&
            number != second && number != dirfd(descriptors))
            close(number);
    }
    if (descriptors)
        closedir(descriptors);
}
