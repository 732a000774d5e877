/* A mock of libpmix.so.2, whose server knows only a topology. It is compiled with PMIx's real
 * headers, and so also checks bindmap's own declarations of PMIx's interface. */
#include "launch/mock_pmix.h"

#include <pmix.h>
#include <string.h>

#include "launch/pmix_abi.h"

#define SAME(ours, theirs) _Static_assert((ours) == (theirs), #ours " differs from " #theirs)
#define SAME_NUMBER(NAME) SAME((long) BM_##NAME, (long) (NAME))
#define SAME_KEY(NAME) SAME(__builtin_strcmp(BM_##NAME, NAME), 0)
#define SAME_SIZE(type) SAME(sizeof(struct bm_##type), sizeof(type##_t))
#define SAME_PLACE(type, field) SAME(offsetof(struct bm_##type, field), offsetof(type##_t, field))

SAME_NUMBER(PMIX_RANK_WILDCARD);
SAME_NUMBER(PMIX_SUCCESS);
SAME_NUMBER(PMIX_BOOL);
SAME_NUMBER(PMIX_STRING);
SAME_NUMBER(PMIX_BYTE_OBJECT);
SAME_KEY(PMIX_OPTIONAL);
SAME_KEY(PMIX_LOCAL_PEERS);
SAME_KEY(PMIX_CPUSET);
SAME_KEY(PMIX_LOCAL_TOPO);
SAME_KEY(PMIX_HWLOC_XML_V2);
SAME_KEY(PMIX_HWLOC_SHMEM_FILE);
SAME_SIZE(pmix_proc);
SAME_SIZE(pmix_value);
SAME_SIZE(pmix_info);
SAME_SIZE(pmix_topology);
SAME_PLACE(pmix_proc, rank);
SAME_PLACE(pmix_value, data.string);
SAME(offsetof(struct bm_pmix_value, data.string), offsetof(pmix_value_t, data.bo.bytes));
SAME_PLACE(pmix_info, value);
SAME_PLACE(pmix_topology, topology);

struct mock_pmix mock_pmix;

int PMIx_Initialized(void)
{
    return mock_pmix.references > 0;
}

pmix_status_t PMIx_Init(pmix_proc_t *proc, pmix_info_t info[], size_t ninfo)
{
    (void) info, (void) ninfo;
    mock_pmix.references++;
    mock_pmix.init_calls++;
    *proc = (pmix_proc_t){"job", 0};
    return PMIX_SUCCESS;
}

pmix_status_t PMIx_Finalize(const pmix_info_t info[], size_t ninfo)
{
    (void) info, (void) ninfo;
    mock_pmix.references--;
    return PMIX_SUCCESS;
}

pmix_status_t PMIx_Get(const pmix_proc_t *proc, const char key[], const pmix_info_t info[],
                       size_t ninfo, pmix_value_t **val)
{
    (void) proc, (void) info, (void) ninfo;
    if (strcmp(key, PMIX_LOCAL_TOPO) != 0)
        return PMIX_ERR_NOT_FOUND;
    *val = malloc(sizeof **val);
    **val = (pmix_value_t){PMIX_STRING, .data.string = strdup(mock_pmix.xml)};
    return PMIX_SUCCESS;
}

pmix_status_t PMIx_Load_topology(pmix_topology_t *topo)
{
    (void) topo;
    return PMIX_ERR_NOT_FOUND;
}
