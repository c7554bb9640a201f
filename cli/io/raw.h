/* Texels with no header, which --raw describes. */
#ifndef ANYTEX_CLI_IO_RAW_H
#define ANYTEX_CLI_IO_RAW_H

#include "base/grid.h"

/* The value of --raw that reads what raw_format writes for this shape. */
phrase raw_description(const grid *shape);

#endif
