/* Opens an input file or standard input, and puts its name into error messages. */
#include "cli/read/input.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include "util/error.h"

bindmap_status_t cli_read_file(const char *path, bindmap_status_t (*read)(FILE *in, void *context),
                               void *context)
{
    bool is_stdin = !strcmp(path, "-");
    FILE *in = is_stdin ? stdin : fopen(path, "re");
    if (!in)
        return bm_fail(BINDMAP_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
    bindmap_status_t status = read(in, context);
    if (status != BINDMAP_OK)
        bm_error_set("%s: %s", is_stdin ? "standard input" : path, bindmap_last_error());
    if (!is_stdin)
        fclose(in);
    return status;
}
