/* The data file of a detached header. */
#ifndef ANYTEX_CLI_IO_DETACHED_H
#define ANYTEX_CLI_IO_DETACHED_H

#include "io/input.h"

/* Opens `name`, which is relative to the header's folder. Unless `allow_outside`, it must lie in
 * that folder or below, with its links followed. Close `data` whether or not this works. */
bool detached_open(const input_file *header, const char *name, bool allow_outside,
                   input_file *data);

#endif
