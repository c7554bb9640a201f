/* A progress bar on standard error. */
#include "base/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { STEP_WIDTH = 12, BAR_WIDTH = 30, LINE_WIDTH = STEP_WIDTH + BAR_WIDTH + 8 };
static const double FIRST_WAIT = 0.3, WAIT = 0.1; /* seconds */

static struct {
    bool started, is_terminal, shown, has_outer;
    double next_time;
} bar;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void draw(const char *step, double done) {
    if (!bar.started) {
        bar.started = true;
        bar.is_terminal = isatty(STDERR_FILENO);
        bar.next_time = now() + FIRST_WAIT;
    }
    if (!bar.is_terminal || now() < bar.next_time)
        return;
    char cells[BAR_WIDTH];
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = i + 1 <= done * BAR_WIDTH ? '#' : '-';
    fprintf(stderr, "\r%-*s [%.*s] %3.0f%%", STEP_WIDTH, step, BAR_WIDTH, cells, 100 * done);
    bar.shown = true;
    bar.next_time = now() + WAIT;
}

void progress_show(const char *step, double done) {
    if (!bar.has_outer)
        draw(step, done);
}

void progress_show_outer(const char *step, double done) {
    bar.has_outer = true;
    draw(step, done);
}

void progress_clear(void) {
    if (bar.shown)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    bar.shown = bar.has_outer = false;
}
