/* The picture of a profile's traffic. */
#ifndef BM_CLI_RENDER_MATRIX_H
#define BM_CLI_RENDER_MATRIX_H

#include "cli/render/canvas.h"
#include "report/report.h"

bindmap_status_t cli_put_matrix(struct cli_canvas *canvas, const struct bm_report *report);

#endif
