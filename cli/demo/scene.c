/* The demo's own picture. It uses only operations that IEEE 754 rounds one way: no sin, exp or pow.
 * Positions and distances are in pixels, and y runs down. */
#include "scene.h"

#include <math.h>
#include <stddef.h>

enum { HORIZON = 320, CENTRE = SCENE_WIDTH / 2, SUN_Y = 255, SUN_RADIUS = 125 };

typedef struct colour {
    double r, g, b;
} colour;

static const colour night = {14, 10, 52}, violet = {96, 28, 128}, rose = {255, 72, 128},
                    gold = {255, 224, 96}, cyan = {64, 232, 255}, white = {255, 255, 255};

static double saturate(double t) { return t < 0 ? 0 : t > 1 ? 1 : t; }

static double length(double x, double y) { return sqrt(x * x + y * y); }

static colour mix(colour a, colour b, double t) {
    t = saturate(t);
    return (colour){a.r + t * (b.r - a.r), a.g + t * (b.g - a.g), a.b + t * (b.b - a.b)};
}

/* How much of a pixel a shape covers, given the distance outside its edge. */
static double cover(double distance) { return saturate(0.5 - distance); }

/* 1 at distance 0, and a half at `reach`. */
static double glow(double distance, double reach) {
    return 1 / (1 + distance * distance / (reach * reach));
}

/* The distance to the nearest multiple of `period`. */
static double off_grid(double t, double period) {
    return fabs(t - period * floor(t / period + 0.5));
}

/* A value from 0 to 1 that looks random. */
static double noise(double cell, uint32_t seed) {
    uint32_t bits = (uint32_t)cell * 0x9E3779B1U + seed * 0x85EBCA6BU;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
    bits = (bits ^ bits >> 13) * 0x297A2D39U;
    return (bits >> 8) / 16777216.0;
}

/* One star in each square of the sky. */
static double starlight(double x, double y) {
    const double side = 40;
    double column = floor(x / side), row = floor(y / side), cell = row * SCENE_WIDTH + column;
    double distance = length(x - side * (column + 0.1 + 0.8 * noise(cell, 1)),
                             y - side * (row + 0.1 + 0.8 * noise(cell, 2)));
    return cover(distance - 1.2 * noise(cell, 3)) * saturate(1 - y / 240);
}

static double ridge_height(double x, double step, uint32_t seed) {
    double cell = floor(x / step), t = x / step - cell;
    double peak = (1 - t) * noise(cell, seed) + t * noise(cell + 1, seed);
    return (0.3 + 0.7 * peak) * saturate((fabs(x - CENTRE) - 70) / 300);
}

static colour sky(double x, double y) {
    double down = y / HORIZON, outside_sun = length(x - CENTRE, y - SUN_Y) - SUN_RADIUS;
    colour c = mix(mix(night, violet, 1.4 * down), rose, 0.8 * down * down * down * down);
    c = mix(c, white, starlight(x, y));
    c = mix(c, rose, 0.5 * glow(outside_sun, 45));

    double slit = y > 215 ? cover(off_grid(y, 17) - (y - 220) / 26) : 0;
    c = mix(c, mix(gold, rose, (y - 150) / 200), cover(outside_sun) * (1 - slit));

    double above = HORIZON - y;
    c = mix(c, mix(violet, night, above / 260), cover(above - 130 * ridge_height(x, 55, 4)));
    return mix(c, mix(night, violet, 0.25), cover(above - 75 * ridge_height(x, 38, 5)));
}

static colour ground(double x, double y) {
    /* The lines meet a little above the horizon, which keeps the far ones apart. */
    double below = y - HORIZON, depth = below + 24, slope = (x - CENTRE) / depth;
    double to_ray = off_grid(slope, 0.5) * depth / length(1, slope);
    double to_row = off_grid(1000 / depth, 1.7) * depth * depth / 1000;
    double to_line = to_ray < to_row ? to_ray : to_row, nearness = saturate(below / 70);

    colour c = mix(night, violet, 0.8 * glow(below, 45));
    c = mix(c, rose, 0.6 * glow(x - CENTRE, 110) * glow(below, 60));
    c = mix(c, mix(rose, cyan, below / 110),
            nearness * (cover(to_line - 0.9) + 0.3 * glow(to_line, 3)));
    return mix(c, gold, 0.8 * glow(below, 1.5));
}

/* The letters of ANYTEX, as lines in a box 23 wide and 4 high. */
static const struct stroke {
    double x0, y0, x1, y1;
} strokes[] = {{0, 4, 1.5, 0},     {1.5, 0, 3, 4},     {0.5, 2.8, 2.5, 2.8}, {4.1, 4, 4.1, 0},
               {4.1, 0, 6.9, 4},   {6.9, 4, 6.9, 0},   {8, 0, 9.5, 2.2},     {11, 0, 9.5, 2.2},
               {9.5, 2.2, 9.5, 4}, {12, 0, 15, 0},     {13.5, 0, 13.5, 4},   {16.2, 0, 16.2, 4},
               {16.2, 0, 18.8, 0}, {16.2, 2, 18.4, 2}, {16.2, 4, 18.8, 4},   {20, 0, 23, 4},
               {23, 0, 20, 4}};

static double distance_to_title(double x, double y) {
    const double scale = 17;
    x = (x - CENTRE) / scale + 11.5;
    y = (y - 40) / scale;
    double nearest = INFINITY;
    for (size_t i = 0; i < sizeof strokes / sizeof *strokes; i++) {
        const struct stroke *s = &strokes[i];
        double dx = s->x1 - s->x0, dy = s->y1 - s->y0;
        double t = saturate(((x - s->x0) * dx + (y - s->y0) * dy) / (dx * dx + dy * dy));
        double distance = length(x - s->x0 - t * dx, y - s->y0 - t * dy);
        nearest = distance < nearest ? distance : nearest;
    }
    return nearest * scale;
}

static colour shade(double x, double y) {
    if (y > HORIZON)
        return ground(x, y);
    double to_title = distance_to_title(x, y);
    return mix(mix(sky(x, y), cyan, glow(to_title, 5)), white, cover(to_title - 3));
}

void scene_draw(uint8_t *texels) {
    for (int y = 0; y < SCENE_HEIGHT; y++) {
        for (int x = 0; x < SCENE_WIDTH; x++) {
            colour c = shade(x + 0.5, y + 0.5);
            *texels++ = (uint8_t)floor(c.r + 0.5);
            *texels++ = (uint8_t)floor(c.g + 0.5);
            *texels++ = (uint8_t)floor(c.b + 0.5);
        }
    }
}
