/* Three slices through the sources. The first is grey, and each other is a tint with an outline. */
#include "slices.h"
#include "camera.h"
#include "failure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PANELS = 3, RGB = 3 };

static const float TINT = 0.4F; /* the opacity of an overlay at full strength */

/* The world's axes that run to the right and upwards: sagittal, coronal and axial. */
static const int ACROSS[PANELS] = {1, 0, 0}, UPWARDS[PANELS] = {2, 2, 1};

typedef struct layout {
    double centre[3], crossing[3];
    double pixel;
    bool is_tall; /* the panels lie one under another */
} layout;

static bool lay_out(const render_job *job, layout *plan, render_outcome *outcome) {
    double extent[3];
    if (!camera_bounds(&job->source[0], plan->centre, extent, outcome))
        return false;
    memcpy(plan->crossing, job->has_crossing ? job->crossing : plan->centre, sizeof plan->crossing);
    plan->is_tall = job->height > job->width;
    const double width = job->width / (plan->is_tall ? 1.0 : PANELS);
    const double height = job->height / (plan->is_tall ? PANELS : 1.0);
    plan->pixel =
        fmax(fmax(extent[0], extent[1]) / width, fmax(extent[1], extent[2]) / height) / CAMERA_FILL;
    return true;
}

static int panel_of(const render_job *job, const layout *plan, int x, int y) {
    return plan->is_tall ? PANELS * y / job->height : PANELS * x / job->width;
}

/* Fills in a pixel's normalized coordinates, and says whether they are inside the source. */
static bool locate(const render_job *job, const layout *plan, const render_source *source, int x,
                   int y, float *at) {
    const int panel = panel_of(job, plan, x, y);
    const double middle = (panel + 0.5) / PANELS;
    double world[3];
    memcpy(world, plan->crossing, sizeof world);
    world[ACROSS[panel]] = plan->centre[ACROSS[panel]] +
                           plan->pixel * (x + 0.5 - job->width * (plan->is_tall ? 0.5 : middle));
    world[UPWARDS[panel]] = plan->centre[UPWARDS[panel]] -
                            plan->pixel * (y + 0.5 - job->height * (plan->is_tall ? middle : 0.5));
    bool inside = true;
    for (int a = 0; a < 3; a++) {
        const double *row = source->placement[a];
        const double place = row[0] * world[0] + row[1] * world[1] + row[2] * world[2] + row[3];
        at[a] = (float)fmin(fmax(place, -1), 2);
        inside = inside && place >= 0 && place <= 1;
    }
    return inside;
}

/* What one source has along a row of the picture. */
typedef struct row {
    float at[RENDER_MAX_SIZE][3], value[RENDER_MAX_SIZE], colour[RENDER_MAX_SIZE][4];
    float region[2]
                [RENDER_MAX_SIZE]; /* an outline parts those that differ; this row and the last */
} row;

static bool read_row(const render_job *job, const volume *ready, row *line,
                     render_outcome *outcome) {
    const atx_options options = ATX_OPTIONS(.threads = job->threads);
    const atx_array points =
        ATX_ARRAY(.data = line->at, .rank = 1, .size = {job->width}, .channels = 3);
    const atx_array values = ATX_ARRAY(.data = line->value, .rank = 1, .size = {job->width});
    const atx_array colours =
        ATX_ARRAY(.data = line->colour, .rank = 1, .size = {job->width},
                  .stride = {sizeof *line->colour}, .channel_stride = sizeof(float),
                  .channels = ready->source->texels.channels);
    atx_status status = atx_sample(ready->values, &points, &values, &options);
    if (status == ATX_OK && ready->colours)
        status = atx_sample(ready->colours, &points, &colours, &options);
    return render_check(status, ready->source->name, outcome);
}

static void blend(uint8_t *pixel, const float *colour, float opacity) {
    for (int c = 0; c < RGB; c++)
        pixel[c] = (uint8_t)lrintf((float)pixel[c] + opacity * (255 * colour[c] - (float)pixel[c]));
}

static float saturate(float share) { return fminf(fmaxf(share, 0), 1); }

static void paint_row(const render_job *job, const volume *ready, int index, int y, row *line,
                      uint8_t *pixel) {
    float *region = line->region[y % 2];
    const float *above = line->region[1 - y % 2];
    for (int x = 0; x < job->width; x++, pixel += RGB) {
        const float strength = (float)((line->value[x] - ready->low) / ready->width);
        const float *own = line->colour[x], *hue = ready->table[TRANSFER_SIZE / 2];
        float colour[RGB];
        if (ready->colours) {
            const float most =
                fmaxf(fmaxf(own[0], own[1]), fmaxf(own[2], (float)ready->colour_floor));
            for (int c = 0; c < RGB; c++)
                colour[c] = saturate(own[c] / most);
            hue = colour;
        }
        const float label = isnan(line->value[x]) ? 0 : line->value[x];
        region[x] = ready->source->is_labels ? label : strength > ready->level;
        const bool is_outline =
            (x > 0 && region[x] != region[x - 1]) || (y > 0 && region[x] != above[x]);
        blend(pixel, hue,
              index == 0                      ? saturate(strength)
              : is_outline && !ready->colours ? 1
                                              : TINT * saturate(strength));
    }
}

bool slices_draw(const render_job *job, const volume *volumes, uint8_t *pixels,
                 render_outcome *outcome) {
    const size_t row_bytes = (size_t)RGB * (size_t)job->width;
    layout plan;
    row *line = calloc(1, sizeof *line);
    bool ok = render_has_memory(line, "the picture", outcome) && lay_out(job, &plan, outcome);
    memset(pixels, 0, row_bytes * (size_t)job->height);
    for (int s = 0; ok && s < job->count; s++) {
        bool is_met = false;
        for (int y = 0; ok && y < job->height; y++) {
            render_tell(job, (s + (double)y / job->height) / job->count);
            for (int x = 0; x < job->width; x++)
                is_met |= locate(job, &plan, &job->source[s], x, y, line->at[x]);
            ok = read_row(job, &volumes[s], line, outcome);
            paint_row(job, &volumes[s], s, y, line, pixels + (size_t)y * row_bytes);
        }
        outcome->missed[s] = !is_met;
    }
    free(line);
    return ok;
}
