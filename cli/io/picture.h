/* What the formats of pictures share. */
#ifndef ANYTEX_CLI_IO_PICTURE_H
#define ANYTEX_CLI_IO_PICTURE_H

#include "io/format.h"

/* For a format that holds one picture of 1 to 4 channels. */
bool picture_can_hold(const write_target *target, const grid *shape);

#endif
