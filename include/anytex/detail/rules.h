/* Template: every sampling rule, at both widths, for the lanes that ATX_LANES names. */
#include "anytex/detail/lanes.h"
#include "anytex/detail/types.h"
#include "anytex/detail/view.h"

/* The float32 rules use this one of the float64 rules. */
ATX_FN atx_real64 ATX_R64(saturate)(atx_real64 value, atx_f64 lowest, atx_f64 highest);

#define ATX_BITS 32
#include "anytex/detail/split.h"

#include "anytex/detail/address.h"
#include "anytex/detail/blend.h"
#include "anytex/detail/codec.h"
#include "anytex/detail/cubic.h"
#include "anytex/detail/taps.h"

#include "anytex/detail/formats.h"
#include "anytex/detail/probes.h"
#include "anytex/detail/unit.h"
#undef ATX_BITS

#define ATX_BITS 64
#include "anytex/detail/split.h"

#include "anytex/detail/address.h"
#include "anytex/detail/blend.h"
#include "anytex/detail/codec.h"
#include "anytex/detail/cubic.h"
#include "anytex/detail/taps.h"
#undef ATX_BITS
