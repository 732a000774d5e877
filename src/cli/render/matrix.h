/* Draws a profile's traffic as a matrix, at the end of the SVG picture. */
#ifndef BM_CLI_RENDER_MATRIX_H
#define BM_CLI_RENDER_MATRIX_H

#include "cli/render/canvas.h"
#include "report/report.h"

bindmap_status_t cli_put_matrix(struct cli_canvas *canvas, const struct bm_report *report);

#endif
