/* A process's view of the GPUs: which ones its runtime (CUDA, HIP or Level Zero) shows, and in
 * which order. */
#ifndef BM_PLACE_DEVICE_VIEW_H
#define BM_PLACE_DEVICE_VIEW_H

#include "topo/machine.h"

/* The most GPUs in a view. Further ones are ignored. */
#define BM_MAX_GPUS 128

/* A view has no pointers, so it can be sent between the ranks of a node. GPUs are positions in
 * bm_machine_devices. A program that chooses no GPU uses gpu[0]. */
struct bm_gpu_view {
    int32_t count;
    /* Whether the runtime's order is known. It is not for NVIDIA GPUs of different models in CUDA's
     * default order, "fastest first". */
    bool is_ordered;
    int16_t openable; /* how many GPUs the runtime would show if no variable listed any */
    char mig[64];     /* the MIG instance that CUDA would use, in place of any GPU; or empty */
    int16_t gpu[BM_MAX_GPUS];
    int16_t number[BM_MAX_GPUS]; /* the runtime's device number for each, if is_ordered */
};

/* Read the view of this process from its variables and its access to the device files. labels
 * can be NULL, and then no UUID is known. */
void bm_gpu_view_read(const bindmap_machine_t *machine, const struct bm_device_label *labels,
                      struct bm_gpu_view *view);

/* The position of gpu in the view, or -1. */
int bm_gpu_view_find(const struct bm_gpu_view *view, int gpu);

/* Whether the user has set a list of GPUs for the machine's runtime. A list that bindmap set does
 * not count, nor does a scheduler's list. granted is how many GPUs the scheduler gave the job. */
bool bm_gpu_list_is_users(const bindmap_machine_t *machine, int granted);

/* Return the names of the variables that list GPUs for the machine's runtime, ended by NULL. */
const char *const *bm_gpu_lists(const bindmap_machine_t *machine);

/* Whether the runtime takes its list as a set, so that no GPU can be put first. */
bool bm_gpu_list_is_unordered(const bindmap_machine_t *machine);

/* Share the MIG instances in this process's CUDA_VISIBLE_DEVICES among count ranks, and write to
 * uuid the instance of the rank at position. Returns false if the variable lists no instance. */
bool bm_mig_choose(int position, int count, char uuid[64]);

/* Make sure that the runtime numbers the GPUs as in view, which is that of this process, and change
 * no list. Not thread-safe. */
bindmap_status_t bm_gpu_view_keep(const struct bm_gpu_view *view);

/* Set the variables of this process so that its runtime shows the count GPUs in gpus, in that
 * order. All must be in its present view. Not thread-safe. */
bindmap_status_t bm_gpu_view_write(const bindmap_machine_t *machine,
                                   const struct bm_device_label *labels, const int *gpus,
                                   int count);

#endif
