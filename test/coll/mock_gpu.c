/* A mock of the CUDA and HSA drivers. The GPU's memory is the range from mock_start to mock_end,
 * which the test sets. */
#include <stdint.h>

uintptr_t mock_start, mock_end;

int cuPointerGetAttribute(unsigned *value, int attribute, unsigned long long address)
{
    if (attribute != 2 || address < mock_start || address >= mock_end)
        return 1; /* CUDA_ERROR_INVALID_VALUE */
    *value = 2;   /* CU_MEMORYTYPE_DEVICE */
    return 0;
}

int hsa_amd_pointer_info(const void *address, uint32_t *info)
{
    info[1] = (uintptr_t) address >= mock_start && (uintptr_t) address < mock_end;
    return 0;
}
