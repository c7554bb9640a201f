/* Graph capture. */
#include "support/capture.h"

#include "support/driver.h"
#include "support/judge.h"

bool capture_begin(void *stream) { return CU(capture_begin(stream, CU_CAPTURE_GLOBAL)); }

void *capture_end(void *stream) {
    int status = 0;
    CU(capture_status(stream, &status));
    CHECK(status == CU_CAPTURE_ACTIVE, "the capture was spoiled: its status is %d", status);
    void *graph = NULL, *executable = NULL;
    if (!CU(capture_end(stream, &graph)))
        return NULL;
    bool made = CU(graph_instantiate(&executable, graph, 0));
    CU(graph_destroy(graph));
    return made ? executable : NULL;
}

bool graph_run(void *graph, void *stream) {
    return graph && CU(graph_launch(graph, stream)) && CU(stream_wait(stream));
}

void graph_free(void *graph) {
    if (graph)
        CU(executable_destroy(graph));
}

void judge_output(rig *r) {
    grid result = buffer_read(&r->output);
    judge_by_oracle(r->scene, &result);
    judge_by_reference(r->scene, &result);
    grid_free(&result);
    buffer_write(&r->output, &r->scene->output);
}

void check_captured_call(rig *r, void *stream) {
    if (!capture_begin(stream))
        return;
    bool queued = CHECK_OK(rig_call(r, &r->output.array, &ATX_OPTIONS(.stream = stream)));
    void *graph = capture_end(stream);
    CU(context_wait());
    context_add("\n    captured");
    buffer_check_blank(&r->output);
    for (int replay = 0; replay < 2 && queued && graph_run(graph, stream); replay++) {
        context_add(", replayed");
        judge_output(r);
    }
    graph_free(graph);
}
