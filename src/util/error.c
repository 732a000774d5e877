/* Keeps each thread's latest error message, and returns the names of statuses and the version. */
#include "util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[BM_ERROR_SIZE];

void bm_error_set(const char *format, ...)
{
    int saved_errno = errno;
    char line[BM_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    size_t i = 0;
    for (; line[i]; i++)
        last_error[i] = (char) ((unsigned char) line[i] < ' ' || line[i] == 0x7f ? '?' : line[i]);
    last_error[i] = '\0';
    errno = saved_errno;
}

const char *bindmap_last_error(void)
{
    return last_error;
}

const char *bindmap_strerror(bindmap_status_t status)
{
    switch (status) {
    case BINDMAP_OK:
        return "success";
    case BINDMAP_ERR_ARGUMENT:
        return "invalid argument";
    case BINDMAP_ERR_MEMORY:
        return "out of memory";
    case BINDMAP_ERR_SYSTEM:
        return "system call failed";
    case BINDMAP_ERR_INPUT:
        return "unusable input";
    case BINDMAP_ERR_MPI:
        return "MPI call failed";
    case BINDMAP_ERR_LAUNCHER:
        return "unsuitable launcher";
    case BINDMAP_ERR_PROTOCOL:
        return "unusable message from a peer";
    case BINDMAP_ERR_NO_FIT:
        return "the request does not fit the machine";
    }
    return "unknown status";
}

const char *bindmap_version(void)
{
    return PACKAGE_VERSION;
}
