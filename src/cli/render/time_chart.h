/* Draws each rank's time in a profile as a stacked column, near the top of the SVG picture. */
#ifndef BM_CLI_RENDER_TIME_CHART_H
#define BM_CLI_RENDER_TIME_CHART_H

#include "cli/render/canvas.h"
#include "report/report.h"

/* This draws nothing if no rank has any time. */
bindmap_status_t cli_put_time_chart(struct cli_canvas *canvas, const struct bm_report *report);

#endif
