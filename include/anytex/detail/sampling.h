/* The sampling rules on scalars, in float32 (atx_f32_*) and float64 (atx_f64_*). */
#ifndef ANYTEX_DETAIL_SAMPLING_H
#define ANYTEX_DETAIL_SAMPLING_H

#include "anytex/detail/scalar.h"

#define ATX_LANES atx_
#include "anytex/detail/rules.h"

#include "anytex/detail/fetch.h"

#define ATX_BITS 32
#include "anytex/detail/far.h"
#undef ATX_BITS
#define ATX_BITS 64
#include "anytex/detail/far.h"
#undef ATX_BITS

#define ATX_BITS 32
#include "anytex/detail/point.h"

#include "anytex/detail/table.h"

#include "anytex/detail/cubic_cell.h"
#include "anytex/detail/read.h"
#undef ATX_BITS
#define ATX_BITS 64
#include "anytex/detail/point.h"

#include "anytex/detail/table.h"

#include "anytex/detail/cubic_cell.h"
#include "anytex/detail/read.h"
#undef ATX_BITS
#undef ATX_LANES

#include "anytex/detail/unit_point.h"

#endif
