/* The choice of a device. */
#ifndef ANYTEX_CLI_JOB_DEVICE_H
#define ANYTEX_CLI_JOB_DEVICE_H

#include "usage/arguments.h"

/* Opens the one that --device or ANYTEX_DEVICE names. With neither, it is the CPU, unless the job
 * would keep that busy for longer than a GPU takes to start. `taps` counts the texels' channels
 * that the job reads. */
bool device_for_job(const arguments *args, double taps, atx_device **device);

/* Whether the user has asked for one in particular. */
bool device_is_named(const arguments *args);

#endif
