/* Takes the place of pmix_create.c in a build without PMIx, so that the libraries export the same
 * functions. configure defines BM_WHY_NO_PMIX. */
#include "util/error.h"

bindmap_status_t bindmap_create_pmix(unsigned flags, bindmap_t **map)
{
    (void) flags, (void) map;
    return bm_fail(BINDMAP_ERR_LAUNCHER,
                   "bindmap_create_pmix: this bindmap was built without PMIx, because %s; call "
                   "bindmap_create after MPI_Init, or build bindmap with PMIx 4 or later",
                   BM_WHY_NO_PMIX);
}
