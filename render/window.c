/* Chooses which of a source's values show. */
#include "window.h"

#include <math.h>

/* The least value on the Hounsfield scale. Scanners pad with a value below it, as do other fields
 * with such marks as -9999. */
static const double PADDING_BELOW = -1024;

/* With fewer values than this, a high percentile is only their maximum. */
enum { FEWEST_VALUES = 200 };

static double percentile(sample from, double percent) {
    return from.values[(size_t)(percent / 100 * (double)(from.count - 1) + 0.5)];
}

static sample above(sample from, double threshold) {
    while (from.count > 0 && from.values[0] <= threshold)
        from = (sample){from.values + 1, from.count - 1};
    return from;
}

static bool varies(sample from) {
    return from.count > 0 && from.values[0] < from.values[from.count - 1];
}

static sample without_padding(const survey *found, sample from) {
    const bool padded = found->least < PADDING_BELOW && varies(above(found->whole, found->least));
    return padded ? above(from, found->least) : from;
}

/* What surrounds the subject, and how far its noise reaches. */
typedef struct background {
    double value, ceiling;
} background;

/* The quartiles of normal noise are 1.35 deviations apart, and the ceiling is at three. The lesser
 * half of that span serves, as the subject may cross the faces. */
static background find_background(sample faces, double otherwise) {
    if (faces.count < FEWEST_VALUES)
        return (background){otherwise, otherwise};
    const double median = percentile(faces, 50);
    const double spread = fmin(median - percentile(faces, 25), percentile(faces, 75) - median);
    return (background){median, median + 3 * spread / 0.675};
}

/* The percentile is the subject's, which may fill little of the box. */
static double find_high(const survey *found, sample values, background around, double percent) {
    const sample tries[] = {above(values, around.ceiling), above(values, around.value)};
    for (size_t i = 0; i < sizeof tries / sizeof *tries; i++)
        if (tries[i].count >= FEWEST_VALUES)
            return percentile(tries[i], percent);
    return found->most;
}

static render_window find_ends(const survey *found, render_mode mode) {
    const sample values = without_padding(found, found->whole);
    const double floor = values.count > 0 ? percentile(values, 1) : found->least;
    const background around = find_background(without_padding(found, found->faces), floor);
    /* Most rays of a projection meet one of the brightest texels in a thousand. */
    const double high = find_high(found, values, around, mode == RENDER_MIP ? 99.98 : 99.5);
    if (mode == RENDER_COMPOSITE || mode == RENDER_ISO) {
        /* A background near the top of the range is part of the subject. */
        const double limit = floor + 0.75 * (high - floor);
        if (around.value < limit)
            return (render_window){around.ceiling < limit ? around.ceiling : around.value, high, 0};
    }
    return (render_window){floor < high ? floor : found->least, high, 0};
}

static double strength_of(double value, render_window window) {
    return fmin(fmax((value - window.low) / (window.high - window.low), 0), 1);
}

/* Otsu's threshold: the cut that parts the strengths into the two groups with the most variance
 * between them. It lies midway between their means. What the sample lacks is clear, so it counts as
 * strength 0. */
static double find_level(sample values, render_window window) {
    double total = 0, lower_total = 0, best = 0, level = 0.5;
    for (size_t i = 0; i < values.count; i++)
        total += strength_of(values.values[i], window);
    for (size_t cut = 0; cut < values.count; cut++) {
        const double upper = (double)(values.count - cut), lower = SURVEY_SAMPLE - upper;
        const double lower_mean = lower_total / fmax(lower, 1);
        const double gap = (total - lower_total) / upper - lower_mean;
        if (lower * upper * gap * gap > best && gap > 1e-6) {
            best = lower * upper * gap * gap;
            level = lower_mean + gap / 2;
        }
        lower_total += strength_of(values.values[cut], window);
    }
    return window.low + level * (window.high - window.low);
}

/* A width for a window that has only one end. */
static double width_beside(double end) { return end == 0 ? 1 : fabs(end); }

render_window window_choose(const survey *found, render_mode mode, render_window asked) {
    /* A constant is drawn solid, unless it is 0. */
    render_window window = {0, 1, 0};
    if (found->least < found->most)
        window = find_ends(found, mode);
    else if (found->least == found->most && found->most != 0)
        window.low = window.high = found->most;
    window.low = isnan(asked.low) ? window.low : asked.low;
    window.high = isnan(asked.high) ? window.high : asked.high;
    if (window.low >= window.high && isnan(asked.low))
        window.low = window.high - width_beside(window.high);
    else if (window.low >= window.high)
        window.high = window.low + width_beside(window.low);
    window.level =
        isnan(asked.level) ? find_level(without_padding(found, found->whole), window) : asked.level;
    return window;
}

double window_share_above(const survey *found, double threshold) {
    return (double)above(found->whole, threshold).count / SURVEY_SAMPLE;
}
