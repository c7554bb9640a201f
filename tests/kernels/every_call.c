/* One source that makes every call of anytex/kernel.h, for each compiler that the header serves. */
#include "every_call.h"

#ifdef __cplusplus
#include <anytex/anytex.hpp>
#endif

/* A GPU's optimiser takes minutes over each rank. With ONLY_RANK the others are just parsed. */
#ifdef ONLY_RANK
#define RANK ONLY_RANK
#else
#define RANK t->rank
#endif
#define BY_RANK(one, two, three) (RANK == 1 ? (one) : RANK == 2 ? (two) : (three))

/* Several middling functions compile much sooner than one huge one. */
#if defined(__CUDACC__) || defined(__HIP__)
#define APART static __device__ __attribute__((noinline))
#else
#define APART static __attribute__((noinline))
#endif

ATX_INLINE void keep(trial *t, int call, int p, atx_vec4 values) {
    t->got[call][p][0] = values.x;
    t->got[call][p][1] = values.y;
    t->got[call][p][2] = values.z;
    t->got[call][p][3] = values.w;
}

ATX_INLINE atx_vec4 stored_texel(int call, int p) {
    const atx_vec4 texel = {stored_value(call, p, 0), stored_value(call, p, 1),
                            stored_value(call, p, 2), stored_value(call, p, 3)};
    return texel;
}

ATX_INLINE float coordinate(const trial *t, int axis, int p) { return t->number[axis][p] * FACTOR; }

APART void ask_shape(trial *t) {
    t->shape_is_right = atx_rank(&t->view) == t->rank && atx_channels(&t->view) == CHANNELS &&
                        atx_view_is(&t->view, t->rank, ATX_LINEAR, ATX_F32, CHANNELS) &&
                        atx_surface_is(&t->surface, t->rank, ATX_F32, CHANNELS);
    for (int a = 0; a < 3; a++)
        t->shape_is_right &=
            atx_size(&t->view, a) == t->size[a] && atx_surface_size(&t->surface, a) == t->size[a];
    t->shape_is_right &= atx_levels(&t->view) == LEVELS && atx_layers(&t->stack) == LAYERS;
    for (int layer = 0; layer < LAYERS; layer++) {
        const atx_view one = atx_layer(&t->stack, layer);
        float texel = 0;
        atx_fetch1_raw(&one, ATX_F32, 1, 0, &texel);
        t->shape_is_right &= texel == (float)(layer + 1);
    }
}

APART void sample(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const atx_view *v = &t->view;
    t->got[SAMPLE][p][0] =
        BY_RANK(atx_sample1(v, x), atx_sample2(v, x, y), atx_sample3(v, x, y, z));
    keep(t, SAMPLE_V, p,
         BY_RANK(atx_sample1v(v, x), atx_sample2v(v, x, y), atx_sample3v(v, x, y, z)));
}

APART void sample_typed(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const atx_view *v = &t->view;
    t->got[TYPED][p][0] = BY_RANK(atx_sample1_as(v, ATX_LINEAR, ATX_F32, x),
                                  atx_sample2_as(v, ATX_LINEAR, ATX_F32, x, y),
                                  atx_sample3_as(v, ATX_LINEAR, ATX_F32, x, y, z));
    keep(t, TYPED_V, p,
         BY_RANK(atx_sample1v_as(v, ATX_LINEAR, ATX_F32, x),
                 atx_sample2v_as(v, ATX_LINEAR, ATX_F32, x, y),
                 atx_sample3v_as(v, ATX_LINEAR, ATX_F32, x, y, z)));
}

APART void sample_lod(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const atx_view *v = &t->view;
    const float lod = t->lod[p];
    t->got[LOD][p][0] = BY_RANK(atx_sample1_lod(v, x, lod), atx_sample2_lod(v, x, y, lod),
                                atx_sample3_lod(v, x, y, z, lod));
    keep(t, LOD_V, p,
         BY_RANK(atx_sample1v_lod(v, x, lod), atx_sample2v_lod(v, x, y, lod),
                 atx_sample3v_lod(v, x, y, z, lod)));
}

APART void sample_grad(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const atx_view *v = &t->view;
    const float *d = t->derivatives[p];
    t->got[GRAD][p][0] = BY_RANK(atx_sample1_grad(v, x, d), atx_sample2_grad(v, x, y, d),
                                 atx_sample3_grad(v, x, y, z, d));
    keep(t, GRAD_V, p,
         BY_RANK(atx_sample1v_grad(v, x, d), atx_sample2v_grad(v, x, y, d),
                 atx_sample3v_grad(v, x, y, z, d)));
}

APART void difference(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const atx_view *v = &t->view;
    keep(t, DIFFERENCE, p,
         BY_RANK(atx_difference1(v, x), atx_difference2(v, x, y), atx_difference3(v, x, y, z)));
}

APART void evaluate(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const float narrow[] = {x, y, z};
    const double wide[] = {x, y, z};
    float values[CHANNELS] = {0};
    atx_eval_f32(&t->view, narrow, values, 0);
    for (int c = 0; c < CHANNELS; c++)
        t->got[EVAL_F32][p][c] = values[c];
    atx_eval_f64(&t->view, wide, t->got[EVAL_F64][p], 0);
}

ATX_INLINE void evaluate_at_rank(trial *t, int p, int rank) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const float narrow[] = {x, y, z};
    const double wide[] = {x, y, z};
    float values[CHANNELS] = {0};
    atx_eval_f32_as(&t->view, rank, ATX_LINEAR, ATX_F32, CHANNELS, narrow, values, 0);
    for (int c = 0; c < CHANNELS; c++)
        t->got[EVAL_F32_AS][p][c] = values[c];
    atx_eval_f64_as(&t->view, rank, ATX_LINEAR, ATX_F32, CHANNELS, wide, t->got[EVAL_F64_AS][p], 0);
}

APART void evaluate_typed(trial *t, int p) {
    BY_RANK(evaluate_at_rank(t, p, 1), evaluate_at_rank(t, p, 2), evaluate_at_rank(t, p, 3));
}

APART void gradient(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const atx_view *v = &t->view;
    keep(t, GRADIENT, p,
         BY_RANK(atx_gradient1(v, x), atx_gradient2(v, x, y), atx_gradient3(v, x, y, z)));
}

APART void gradient_typed(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const atx_view *v = &t->view;
    keep(t, GRADIENT_AS, p,
         BY_RANK(atx_gradient1_as(v, ATX_LINEAR, ATX_F32, x),
                 atx_gradient2_as(v, ATX_LINEAR, ATX_F32, x, y),
                 atx_gradient3_as(v, ATX_LINEAR, ATX_F32, x, y, z)));
}

#define KEEP_HESSIAN(call, parts)                                                                  \
    for (int part = 0; part < 4; part++)                                                           \
    t->got[call][p][part] = (parts)[part < 2 ? part : 2][kept_of_hessian(t->rank, part)]

APART void hessian(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const float narrow[] = {x, y, z};
    const double wide[] = {x, y, z};
    float floats[3][CHANNELS * 9] = {{0}};
    double doubles[3][CHANNELS * 9] = {{0}};
    atx_hessian_f32(&t->view, narrow, floats[0], floats[1], floats[2]);
    atx_hessian_f64(&t->view, wide, doubles[0], doubles[1], doubles[2]);
    KEEP_HESSIAN(HESSIAN_F32, floats);
    KEEP_HESSIAN(HESSIAN_F64, doubles);
}

ATX_INLINE void hessian_at_rank(trial *t, int p, int rank) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const float narrow[] = {x, y, z};
    const double wide[] = {x, y, z};
    float floats[3][CHANNELS * 9] = {{0}};
    double doubles[3][CHANNELS * 9] = {{0}};
    atx_hessian_f32_as(&t->view, rank, ATX_LINEAR, ATX_F32, CHANNELS, narrow, floats[0], floats[1],
                       floats[2]);
    atx_hessian_f64_as(&t->view, rank, ATX_LINEAR, ATX_F32, CHANNELS, wide, doubles[0], doubles[1],
                       doubles[2]);
    KEEP_HESSIAN(HESSIAN_F32_AS, floats);
    KEEP_HESSIAN(HESSIAN_F64_AS, doubles);
}

APART void hessian_typed(trial *t, int p) {
    BY_RANK(hessian_at_rank(t, p, 1), hessian_at_rank(t, p, 2), hessian_at_rank(t, p, 3));
}

ATX_INLINE atx_vec4 amount(const trial *t, int p) {
    const atx_vec4 four = {t->amounts[p][0], t->amounts[p][1], t->amounts[p][2], t->amounts[p][3]};
    return four;
}

APART void deposit(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const atx_view *v = &t->view;
    const atx_vec4 four = amount(t, p);
    const atx_surface *s = &t->sums[DEPOSIT];
    BY_RANK(atx_deposit1(s, v, x, four.x), atx_deposit2(s, v, x, y, four.x),
            atx_deposit3(s, v, x, y, z, four.x));
    s = &t->sums[DEPOSIT_V];
    BY_RANK(atx_deposit1v(s, v, x, four), atx_deposit2v(s, v, x, y, four),
            atx_deposit3v(s, v, x, y, z, four));
}

APART void deposit_typed(trial *t, int p) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const atx_view *v = &t->view;
    const atx_vec4 four = amount(t, p);
    const atx_surface *s = &t->sums[DEPOSIT_AS];
    BY_RANK(atx_deposit1_as(s, v, ATX_LINEAR, x, four.x),
            atx_deposit2_as(s, v, ATX_LINEAR, x, y, four.x),
            atx_deposit3_as(s, v, ATX_LINEAR, x, y, z, four.x));
    s = &t->sums[DEPOSIT_V_AS];
    BY_RANK(atx_deposit1v_as(s, v, ATX_LINEAR, x, four),
            atx_deposit2v_as(s, v, ATX_LINEAR, x, y, four),
            atx_deposit3v_as(s, v, ATX_LINEAR, x, y, z, four));
}

/* With a rank of 0, the calls are the untyped ones. */
ATX_INLINE void deposit_at_rank(trial *t, int p, int rank) {
    const float x = coordinate(t, 0, p), y = coordinate(t, 1, p), z = coordinate(t, 2, p);
    const float narrow[] = {x, y, z}, *floats = t->amounts[p];
    const double wide[] = {x, y, z}, doubles[] = {floats[0], floats[1], floats[2], floats[3]};
    const atx_view *v = &t->view;
    if (rank == 0) {
        atx_deposit_f32(&t->sums[DEPOSIT_F32], v, narrow, floats);
        atx_deposit_f64(&t->sums[DEPOSIT_F64], v, wide, doubles);
    } else {
        atx_deposit_f32_as(&t->sums[DEPOSIT_F32_AS], v, rank, ATX_LINEAR, CHANNELS, narrow, floats);
        atx_deposit_f64_as(&t->sums[DEPOSIT_F64_AS], v, rank, ATX_LINEAR, CHANNELS, wide, doubles);
    }
}

APART void deposit_arrays(trial *t, int p) { deposit_at_rank(t, p, 0); }

APART void deposit_arrays_typed(trial *t, int p) {
    BY_RANK(deposit_at_rank(t, p, 1), deposit_at_rank(t, p, 2), deposit_at_rank(t, p, 3));
}

APART void fetch(trial *t, int p, int i, int j, int k) {
    const atx_view *v = &t->view;
    atx_vec4 texel;
    t->got[FETCH][p][0] = BY_RANK(atx_fetch1(v, i), atx_fetch2(v, i, j), atx_fetch3(v, i, j, k));
    keep(t, FETCH_V, p, BY_RANK(atx_fetch1v(v, i), atx_fetch2v(v, i, j), atx_fetch3v(v, i, j, k)));
    BY_RANK(atx_fetch1_raw(v, ATX_F32, CHANNELS, i, &texel),
            atx_fetch2_raw(v, ATX_F32, CHANNELS, i, j, &texel),
            atx_fetch3_raw(v, ATX_F32, CHANNELS, i, j, k, &texel));
    keep(t, FETCH_RAW, p, texel);
}

APART void store_and_load(trial *t, int p, int i, int j, int k) {
    const atx_surface *s = &t->surface;
    const float one = stored_value(LOAD, p, 0);
    BY_RANK(atx_store1(s, i, one), atx_store2(s, i, j, one), atx_store3(s, i, j, k, one));
    t->got[LOAD][p][0] = BY_RANK(atx_load1(s, i), atx_load2(s, i, j), atx_load3(s, i, j, k));

    const atx_vec4 four = stored_texel(LOAD_V, p);
    BY_RANK(atx_store1v(s, i, four), atx_store2v(s, i, j, four), atx_store3v(s, i, j, k, four));
    keep(t, LOAD_V, p, BY_RANK(atx_load1v(s, i), atx_load2v(s, i, j), atx_load3v(s, i, j, k)));

    const atx_vec4 raw = stored_texel(LOAD_RAW, p);
    atx_vec4 texel;
    BY_RANK(atx_store1_raw(s, ATX_F32, CHANNELS, i, &raw),
            atx_store2_raw(s, ATX_F32, CHANNELS, i, j, &raw),
            atx_store3_raw(s, ATX_F32, CHANNELS, i, j, k, &raw));
    BY_RANK(atx_load1_raw(s, ATX_F32, CHANNELS, i, &texel),
            atx_load2_raw(s, ATX_F32, CHANNELS, i, j, &texel),
            atx_load3_raw(s, ATX_F32, CHANNELS, i, j, k, &texel));
    keep(t, LOAD_RAW, p, texel);
}

ATX_INLINE void keep_planes(trial *t, int call, int planes) {
    for (int c = 0; c < planes; c++)
        for (int p = 0; p < POINTS; p++)
            t->got[call][p][c] = t->planes[c * POINTS + p];
}

APART void sample_many(trial *t) {
    const atx_view *v = &t->view;
    const float *x = t->position[0], *y = t->position[1], *z = t->position[2];
    BY_RANK(atx_sample1_many(v, POINTS, x, t->planes), atx_sample2_many(v, POINTS, x, y, t->planes),
            atx_sample3_many(v, POINTS, x, y, z, t->planes));
    keep_planes(t, MANY, 1);
    BY_RANK(atx_sample1v_many(v, POINTS, x, t->planes),
            atx_sample2v_many(v, POINTS, x, y, t->planes),
            atx_sample3v_many(v, POINTS, x, y, z, t->planes));
    keep_planes(t, MANY_V, 4);
    BY_RANK(atx_difference1_many(v, POINTS, x, t->planes),
            atx_difference2_many(v, POINTS, x, y, t->planes),
            atx_difference3_many(v, POINTS, x, y, z, t->planes));
    keep_planes(t, DIFFERENCE_MANY, t->rank);
    BY_RANK(atx_gradient1_many(v, POINTS, x, t->planes),
            atx_gradient2_many(v, POINTS, x, y, t->planes),
            atx_gradient3_many(v, POINTS, x, y, z, t->planes));
    keep_planes(t, GRADIENT_MANY, t->rank);
    for (int p = 0; p < POINTS; p++)
        t->got[GRADIENT_MANY][p][3] = t->planes[t->rank * POINTS + p];
}

#ifdef __cplusplus
/* The accessors stand in for the calls that they wrap. */
template <int Rank, class... Axes>
APART void use_accessors(trial *t, int p, Axes... a) {
    const atx::view<atx_vec4, Rank> view(t->view);
    const atx::surface<atx_vec4, Rank> surface(t->surface);
    keep(t, TYPED_V, p, view(t->position[a][p]...));
    const auto sloped = view.gradient(t->position[a][p]...);
    ((t->got[GRADIENT_AS][p][a] = sloped.gradient[a].x), ...);
    keep(t, EVAL_F32_AS, p, view.hessian(t->position[a][p]...).value);
    keep(t, FETCH_RAW, p, view(t->index[a][p]...));
    surface(t->index[a][p]...) = stored_texel(LOAD_RAW, p);
    keep(t, LOAD_RAW, p, surface[{t->index[a][p]...}]);
    /* This takes back one of the C calls' deposits, and makes it again. */
    const atx::surface<atx_vec4, Rank> sums(t->sums[DEPOSIT_V_AS]);
    const atx_vec4 four = amount(t, p), both[] = {{-four.x, -four.y, -four.z, -four.w}, four};
    for (const atx_vec4 &each : both)
        sums.deposit(view, {t->position[a][p]...}, each);
    t->shape_is_right &= view.valid() && ((view.extents()[a] == t->size[a]) && ...) &&
                         surface.valid() && ((surface.extents()[a] == t->size[a]) && ...);
}
#endif

APART void make_calls(trial *t) {
    ask_shape(t);
    for (int p = 0; p < POINTS; p++) {
        const int i = t->index[0][p], j = t->index[1][p], k = t->index[2][p];
        sample(t, p);
        sample_typed(t, p);
        sample_lod(t, p);
        sample_grad(t, p);
        difference(t, p);
        evaluate(t, p);
        evaluate_typed(t, p);
        gradient(t, p);
        gradient_typed(t, p);
        hessian(t, p);
        hessian_typed(t, p);
        deposit(t, p);
        deposit_typed(t, p);
        deposit_arrays(t, p);
        deposit_arrays_typed(t, p);
        fetch(t, p, i, j, k);
        store_and_load(t, p, i, j, k);
#ifdef __cplusplus
        if (p % 2)
            BY_RANK(use_accessors<1>(t, p, 0), use_accessors<2>(t, p, 0, 1),
                    use_accessors<3>(t, p, 0, 1, 2));
#endif
    }
    sample_many(t);
}

#if defined(__CUDACC__) || defined(__HIP__)
static_assert(!ATX_ON_DEVICE || ATX_KERNEL_EXACT, "a GPU compiler's defaults are exact");
extern "C" __global__ void every_call_kernel(trial *t) { make_calls(t); }
#else
int every_call(trial *t) {
    make_calls(t);
    return ATX_KERNEL_EXACT;
}
#endif
