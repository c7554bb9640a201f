/* A resize's sweep, which the compiler vectorises. */
#include "cpu/resize_sweep.h"

void ATX_FOR_ISA(resize_sweep)(const atx_resize_job *r, const atx_box *box, void *scratch) {
    sweep_box(r, box, scratch);
}
