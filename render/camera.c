/* The orthographic camera. All of its trigonometry stays on the host, in float64. */
#include "camera.h"
#include "failure.h"

#include <math.h>

/* Coarse data still gets a smooth picture, and no ray takes for ever. */
enum { FEWEST_STEPS = 128, MOST_STEPS = 65536 };

typedef struct vector {
    double at[3];
} vector;

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static vector cross(const double *a, const double *b) {
    return (vector){
        {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

/* A source's extent in the world: a parallelepiped. */
typedef struct box {
    vector centre, edge[3];
    double volume;
} box;

/* The edges are the columns of the placement's inverse. */
static bool find_box(const render_source *source, box *extent, render_outcome *outcome) {
    const double(*rows)[4] = source->placement;
    const double determinant = dot(rows[0], cross(rows[1], rows[2]).at);
    *extent = (box){.volume = 1 / fabs(determinant)};
    for (int a = 0; a < 3; a++) {
        const vector normal = cross(rows[(a + 1) % 3], rows[(a + 2) % 3]);
        for (int w = 0; w < 3; w++) {
            extent->edge[a].at[w] = normal.at[w] / determinant;
            extent->centre.at[w] += extent->edge[a].at[w] * (0.5 - rows[a][3]);
        }
    }
    return (isnormal(extent->volume) && isfinite(dot(extent->centre.at, extent->centre.at))) ||
           RENDER_FAIL(outcome, "%s: its placement is flat or not finite; check its spacing",
                       source->name);
}

typedef struct range {
    double least, most;
} range;

static double length_of(range span) { return span.most - span.least; }

/* What the boxes cover along a unit direction. */
static range project(const box *boxes, int count, vector direction) {
    range span = {INFINITY, -INFINITY};
    for (int s = 0; s < count; s++) {
        double reach = 0;
        for (int a = 0; a < 3; a++)
            reach += fabs(dot(boxes[s].edge[a].at, direction.at)) / 2;
        const double centre = dot(boxes[s].centre.at, direction.at);
        span = (range){fmin(span.least, centre - reach), fmax(span.most, centre + reach)};
    }
    return span;
}

bool camera_bounds(const render_source *source, double *centre, double *extent,
                   render_outcome *outcome) {
    box found;
    if (!find_box(source, &found, outcome))
        return false;
    for (int w = 0; w < 3; w++) {
        centre[w] = found.centre.at[w];
        extent[w] = length_of(project(&found, 1, (vector){{w == 0, w == 1, w == 2}}));
    }
    return true;
}

/* Three quarters from the front, but a slab that would then be edge-on shows its face. */
static void choose_view(const box *boxes, int count, double *azimuth, double *elevation) {
    const double x = length_of(project(boxes, count, (vector){{1, 0, 0}})),
                 y = length_of(project(boxes, count, (vector){{0, 1, 0}})),
                 z = length_of(project(boxes, count, (vector){{0, 0, 1}}));
    const bool lies_flat = 3 * z < fmin(x, y), stands_sideways = 3 * x < fmin(y, z);
    *azimuth = lies_flat ? 165 : stands_sideways ? 70 : 35;
    *elevation = lies_flat ? 60 : 15;
}

/* The sine of an angle in degrees, exactly 0 where it should be, so that a view along an axis has
 * rays parallel to the faces. */
static double sine(double degrees) {
    const double pi = 3.14159265358979323846;
    return fmod(degrees, 180) == 0 ? 0 : sin(degrees * pi / 180);
}

/* The directions in the world of eye space's axes. */
static void find_axes(const render_job *job, const box *boxes, vector *axes) {
    double azimuth = fmod(job->azimuth, 360), elevation = job->elevation;
    if (!job->has_view)
        choose_view(boxes, job->count, &azimuth, &elevation);
    const double east = sine(azimuth), north = sine(azimuth + 90), level = sine(elevation + 90);
    axes[0] = (vector){{-north, east, 0}};
    axes[2] = (vector){{-east * level, -north * level, -sine(elevation)}};
    axes[1] = cross(axes[2].at, axes[0].at);
}

/* Eye space in the world. */
typedef struct eye {
    vector axes[3];
    double origin[3]; /* along each of those axes */
    double pixel;
    double depth; /* in pixels */
} eye;

static eye place_eye(const render_job *job, const box *boxes) {
    eye view;
    range span[3];
    find_axes(job, boxes, view.axes);
    for (int e = 0; e < 3; e++)
        span[e] = project(boxes, job->count, view.axes[e]);
    view.pixel =
        fmax(length_of(span[0]) / job->width, length_of(span[1]) / job->height) / CAMERA_FILL;
    view.origin[0] = (span[0].least + span[0].most - view.pixel * job->width) / 2;
    view.origin[1] = (span[1].least + span[1].most - view.pixel * job->height) / 2;
    view.origin[2] = span[2].least;
    view.depth = length_of(span[2]) / view.pixel;
    return view;
}

/* Leaves in `stride` the texels that a ray crosses in the length of a pixel. */
static framed_source frame_source(const render_source *source, const box *extent, const eye *view) {
    framed_source framed = {.volume = extent->volume / pow(view->pixel, 3)};
    double texels = 1;
    for (int a = 0; a < 3; a++) {
        const double *row = source->placement[a];
        double shift = row[3];
        for (int e = 0; e < 3; e++) {
            framed.placement[a][e] = (float)(dot(row, view->axes[e].at) * view->pixel);
            shift += dot(row, view->axes[e].at) * view->origin[e];
        }
        framed.placement[a][3] = (float)shift;
        const double size = (double)source->texels.size[a];
        framed.stride = hypot(framed.stride, framed.placement[a][2] * size);
        texels *= size;
    }
    framed.texel = cbrt(framed.volume / texels);
    return framed;
}

bool camera_frame(const render_job *job, frame *shot, render_outcome *outcome) {
    box boxes[RENDER_MAX_SOURCES];
    for (int s = 0; s < job->count; s++)
        if (!find_box(&job->source[s], &boxes[s], outcome))
            return false;
    const eye view = place_eye(job, boxes);
    double step = view.depth / FEWEST_STEPS;
    for (int s = 0; s < job->count; s++) {
        shot->source[s] = frame_source(&job->source[s], &boxes[s], &view);
        step = fmin(step, 0.5 / shot->source[s].stride);
    }
    shot->depth = view.depth;
    shot->step = fmax(step, view.depth / MOST_STEPS);
    for (int s = 0; s < job->count; s++)
        shot->source[s].stride *= shot->step;
    return true;
}
