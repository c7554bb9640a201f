/* The inputs of `render`: their volumes, and their places in the picture's world. */
#ifndef ANYTEX_CLI_JOB_RENDER_INPUTS_H
#define ANYTEX_CLI_JOB_RENDER_INPUTS_H

#include "job/files.h"
#include "render/render.h"

/* Fills in each source but for its window. The caller frees `inputs`, which start zeroed. */
bool render_inputs_read(const arguments *args, grid *inputs, render_job *job);

#endif
