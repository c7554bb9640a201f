/* Graph capture, for the CUDA tests. */
#ifndef TESTS_CAPTURE_H
#define TESTS_CAPTURE_H

#include "support/scene.h"

/* Starts a capture in the strictest mode, where an allocation or a wait on any thread spoils it. */
bool capture_begin(void *stream);
/* Checks that the capture is unspoiled, and returns an executable graph, or NULL. */
void *capture_end(void *stream);
bool graph_run(void *graph, void *stream);
void graph_free(void *graph);

/* Captures the rig's call, sees that nothing ran, then runs the graph and judges the output. */
void check_captured_call(rig *r, void *stream);
/* Judges what is in the rig's output, and blanks it. The work must be done. */
void judge_output(rig *r);

#endif
