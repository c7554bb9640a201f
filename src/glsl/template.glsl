@ The sampling rules in GLSL. expand.h has the syntax, and the _facts.c files the names that it fills in.
@
@ Each rule follows the file of include/anytex/detail that is named above it, operation for
@ operation, and tests/glsl holds it to the same bits. Whatever rounds is assigned to a `precise`
@ variable. NaN and infinity are told by their bits, as a compiler may assume that neither occurs.
// $name, by Anytex $version: $summary.
// $_texels: $storage.
#if defined(GL_ES) && __VERSION__ < 320 && !defined(ANYTEX_PRECISE)
#define ANYTEX_PRECISE
#ifdef GL_EXT_gpu_shader5
#extension GL_EXT_gpu_shader5 : enable
#else
#define precise
#define fma(a, b, c) ((a) * (b) + (c))
#endif
#endif
precision highp float;
precision highp int;
${layout}uniform highp $sampler $_texels;

bool $_is_nan(float x) { return (floatBitsToInt(x) & 0x7fffffff) > 0x7f800000; }
bvec4 $_finite(vec4 v) { return notEqual(floatBitsToInt(v) & 0x7f800000, ivec4(0x7f800000)); }
@if volume layered
  ivec4 $_size() { return ivec4(textureSize($_texels, 0) / ivec3(1, 1, $layers), $layers); }
@elif volume
  ivec4 $_size() { return ivec4(textureSize($_texels, 0), 1); }
@elif layered
  ivec4 $_size() { return ivec4(textureSize($_texels, 0), 1).xywz; }
@else
  ivec4 $_size() { return ivec4(textureSize($_texels, 0), 1, 1); }
@end
@if layered
  int $_layer(float w) {
    return $_is_nan(w) ? 0 : int(roundEven(clamp(w, 0.0, float($_size().w - 1))));
  }
@end
@if mode=border,fill,crop
  vec4 $_border_value() { return $border; }
@end
vec4 $_channels(vec4 v, float opaque) { return $channels; }

@ ---- Arithmetic that GLSL lacks: port/exact_divide.h and port/scalar.h ----
@if window | two_poles | decodes=srgb
  // a / b, correctly rounded.
  float $_divide(float a, float b) {
    precise float q = a / b;
    q += fma(-q, b, a) / b;
    precise float rest = fma(-q, b, a);
    float other = intBitsToFloat(floatBitsToInt(q) + ((rest < 0.0) == (a < 0.0) ? 1 : -1));
    precise float others = fma(-other, b, a);
    return abs(others) < abs(rest) ? other : q;
  }

@end
@if coords=normalized | coords=grid !grid_sample
  // c - a * b, exactly, for a c near that product, whether or not fma is fused.
  float $_rest(float a, float b, float c) {
    vec2 high = intBitsToFloat(floatBitsToInt(vec2(a, b)) & -4096);
    precise vec2 low = vec2(a, b) - high;
    precise float rest = c - high.x * high.y - low.x * high.y - high.x * low.y - low.x * low.y;
    return rest;
  }

@end
@ ---- Texels: math/codec.inc and math/coded_types.inc ----
@if decodes=normalized,srgb,packed
  vec4 $_quotient(vec4 a, vec4 b, vec4 reciprocal) {
    precise vec4 q = a * reciprocal;
    q = fma(fma(-q, b, a), reciprocal, q);
    return q;
  }

@end
@if decodes=srgb
  float $_light(float c) {
    precise float above = fma(fma(fma(c, 4.9793056e-05, 0.0454216525), c, 7.09849405), c, 308.937622);
    above = fma(fma(above, c, 4769.56055), c, 24644.0234);
    precise float below = fma(fma(c + 2575.08862, c, 671409.688), c, 29537620.0), dark = c * 0.000303527;
    return c < 11.0 ? dark : $_divide(above, below);
  }

@end
vec4 $_decode($stored v) {
  @if decodes=normalized
    @ A driver's own conversion is only near the quotient.
    return $_quotient(roundEven(v * $highest), vec4($highest), vec4($reciprocal));
  @elif decodes=srgb
    v = roundEven(v * 255.0);
    float alpha = $_quotient(v, vec4(255.0), vec4($reciprocal)).w;
    return vec4($_light(v.x), $_light(v.y), $_light(v.z), alpha);
  @elif decodes=packed
    uvec4 highest = uvec4($highest);
    return $_quotient(vec4(v.xxxx >> uvec4($shifts) & highest), vec4(highest), vec4($reciprocal));
  @elif decodes=counts
    return roundEven(v * $highest);
  @elif decodes=bf16
    return uintBitsToFloat(v << 16);
  @else
    return vec4(v);
  @end
}

vec4 $_texel(ivec4 at) {
  @if mode=border,fill,crop
    if ((at.x | at.y | at.z) < 0) return $_border_value();
  @end
  @if volume layered
    at.z += at.w * $_size().z;
  @end
  return $_decode(texelFetch($_texels, at.$stored_axes, 0));
}

@ ---- Address modes: address_texel, in math/address.inc ----
// The texel that stands for any index, or -1 for the border.
@if rule=clamp | tap=clamp
  int $_clamp(int i, int size) { return clamp(i, 0, size - 1); }
@end
@if mode=border,fill,crop
  int $_border(int i, int size) { return uint(i) < uint(size) ? i : -1; }
@end
@if rule=wrap,mirror,mirror_101
  int $_wrap(int i, int size) { return i < 0 ? size - 1 - ~i % size : i < size ? i : i % size; }
@end
@if rule=mirror
  int $_mirror(int i, int size) {
    i = $_wrap(i, 2 * size);
    return min(i, 2 * size - 1 - i);
  }
@end
@if rule=mirror_101
  int $_mirror_101(int i, int size) {
    i = $_wrap(i, max(2 * size - 2, 1));
    return min(i, 2 * size - 2 - i);
  }
@end
@if mode=wrap_101
  int $_wrap_101(int i, int size, float t) {
    int cell = $_wrap(i, max(size - 1, 1));
    return t == 0.0 && cell == 0 && i != 0 && i < size ? size - 1 : cell;
  }
@end

@ ---- Positions: math/split.inc and sample/locate.inc ----
@if grid_sample
  float $_index(float x, float scale, float shift) {
    precise float index = (x + 1.0) * scale - shift;
    return index;
  }

@elif coords=grid
  @ With a correctly rounded reciprocal, two of Newton's steps give the correctly rounded quotient.
  float $_index(float x, vec2 origin, float spacing, float rate) {
    precise float offset = x - origin.x - origin.y, guess = offset * rate;
    precise float index = fma($_rest(guess, spacing, offset), rate, guess);
    index = fma($_rest(index, spacing, offset), rate, index);
    return $_finite(vec4(index)).x ? index : guess;
  }

@end
// The cell that holds x, and the fraction of it.
float $_split(float x, int size, out float fraction) {
  @if coords=normalized
    precise float scaled = x * float(size), cell = floor(scaled);
    precise float t = scaled - cell - $_rest(x, float(size), scaled);
    cell -= float(t < 0.0);
    t += float(t < 0.0);
  @else
    precise float cell = floor(x), t = x - cell;
  @end
  @if coords=normalized,texel
    cell -= float(t < 0.5);
    t = min(t, 0.99999994) + (t < 0.5 ? 0.5 : -0.5);
  @end
  fraction = t;
  return cell;
}

@if repeats
  // The same at any distance, less some periods.
  int $_split_periodic(float x, int size, int period, out float t) {
    if (abs(x$times_size) < 8388608.0) return int($_split(x, size, t));
    precise float whole = trunc(x), near = x - whole;
    int shift = max((floatBitsToInt(x) >> 23 & 255) - 150, 0);
    int cell = $_wrap(int(intBitsToFloat(floatBitsToInt(whole) - (shift << 23))), period);
    for (; shift > 0; shift--) cell = 2 * cell % period;
    @if coords=normalized
      cell = cell * (size >> 8) % period * 256 + cell * (size & 255);
    @end
    return $_wrap(cell + int($_split(near, size, t)), period) - (x < 0.0 ? period : 0);
  }

@end
@if mode=extrapolate
  // The same at any distance. The fraction takes what the cell cannot hold.
  int $_split_far(float x, int size, out float t) {
    if (abs(x$times_size) < 8388608.0) return int($_split(x, size, t));
    precise float whole = trunc(x), near = x - whole, scale = 1.0$times_size, most = 1.5e9 / scale;
    int start = int($_split(near, size, t)), cell = start + int(clamp(whole, -most, most)) * int(scale);
    int held = clamp(cell, -0x40000000, 0x40000000);
    precise float more = t + fma(whole, scale, float(start - held));
    @if coords=normalized
      @ An fma that is not fused would lose a small remainder.
      if (abs(cell - held) < 65536) more = t - $_rest(whole, scale, float(held - start));
    @end
    t = held == cell ? t : more;
    return held;
  }

@end
@ ---- Weights, which weights.c records from math/bases.inc ----
@each window
  vec2 $_$window(float t) {
    $window_body
  }

@end
@each basis
  vec2[$most_taps] $_$basis(float t) {
    precise vec2 w[$most_taps];
    $basis_body
    return w;
  }

@end
// The taps of one axis. Each weight comes with its derivative.
struct $_taps {
  int index[$most_taps];
  vec2 weight[$most_taps];
  float direction;
  bool invalid, outside;
};

@ ---- What lies beyond an end: math/stencil.inc ----
@each extension
  @if spline
    // The shares of a further texel, and of the next one in, in a coefficient beyond an end.
    vec2 $_${extension}_shares(int beyond, int size, bool bordered) {
      precise vec2 power = vec2(1.0), pole = vec2($poles);
      for (int bit = 1; bit < 64; bit *= 2, pole *= pole)
        if ((min(beyond, 63) & bit) != 0) power *= pole;
      @if two_poles
        precise float gap = power.x - power.y, rise = $_divide(gap, $pole_gap), next = -($pole_product * rise);
        precise float limit = fma($small_pole, -rise, 1.0 - power.x) - next;
        precise float part = $_divide(limit, $limit_scale);
        precise vec2 shares = bordered
          ? size == 1 ? vec2(fma(next, $lone_share, limit), 0.0) : vec2(limit, next)
          : size <= 2 ? vec2(fma(part, $short_share, next), 0.0)
          : vec2(part * $pole_product, fma(-part, $pole_sum, next));
      @else
        precise vec2 shares = vec2((1.0 - power.x) * (bordered ? 1.0 : $limit_scale), 0.0);
      @end
      return shares;
    }

  @end
  // Makes the taps stand for all that lies beyond one end.
  void $_${extension}_extend(inout $_taps a, int beyond, int way, int size, bool bordered) {
    if (beyond <= 0) return;
    int outer = way > 0 ? 0 : $taps - 1, edge = way > 0 ? 0 : size - 1;
    precise vec2 w[$most_taps] = a.weight, further = vec2(0.0), next = further;
    for (int j = 0; j < $taps; j++) {
      @if spline
        vec2 shares = $_${extension}_shares(max(beyond - abs(j - outer), 0), size, bordered);
      @else
        vec2 shares = vec2(-max(beyond - abs(j - outer), 0), 0);
      @end
      further = fma(w[j], shares.xx, further);
      @if two_poles
        next = fma(w[j], shares.yy, next);
      @end
      w[j] = fma(-w[j], shares.xx + shares.yy, w[j]);
    }
    w[outer + way] += w[outer];
    w[outer] = further;
    @if two_poles
      a.index[outer] = bordered ? -1 : $_clamp(edge + 2 * way, size);
      for (int j = 2; j < $taps; j++)
        if (beyond == j - 1) w[outer + way * j] += next;
    @else
      a.index[outer] = bordered ? -1 : $_clamp(edge + way, size);
    @end
    @if taps=5,6,8
      if (beyond >= $taps - 1) {
        int inner = $taps - 1 - outer;
        w[inner - way] += w[inner];
        w[inner] = next;
        a.index[inner] = $_clamp(edge + way, size);
      }
    @end
    a.weight = w;
  }

@end
@ ---- One axis: apply_address and direction, in math/address.inc, and find_stencil ----
@each kind
  $_taps $_$kind(float x, int size) {
    $_taps a;
    precise float t;
    @if repeats
      a.invalid = !$_finite(vec4(x)).x;
      int cell = $_split_periodic(x, size, $period, t);
    @elif mode=extrapolate
      @if basis
        @ One texel has no slope to go on with, so it is clamped.
        if (size == 1 && !$_is_nan(x)) x = clamp(x, -$far, $far);
      @end
      a.invalid = !$_finite(vec4(x)).x;
      int cell = $_split_far(x, size, t);
    @elif nan_is_outside
      a.invalid = false;
      int cell = int($_split($_is_nan(x) ? -$far : clamp(x, -$far, $far), size, t));
    @else
      a.invalid = $_is_nan(x);
      int cell = int($_split(clamp(x, -$far, $far), size, t));
    @end
    @if mode=wrap_101
      cell = $_wrap_101(cell, size, t);
    @end
    @if taps=1 | mode=fill | taps=3,5 mode=clamp,border
      int nearest = cell + int(t >= 0.5);
    @end
    @if ties=down
      if (t == 0.5) nearest = cell;
    @elif ties=even
      if (t == 0.5) nearest = cell + (cell & 1);
    @elif ties=folded_even
      if (t == 0.5) nearest = cell + ($_$rule(cell, size) & 1);
    @elif ties=folded_up
      int lower = $_$rule(cell, size);
      @if mode=mirror
        if (t == 0.5 && lower > $_$rule(nearest, size)) nearest = cell;
      @else
        if (t == 0.5 && lower > $_$rule(nearest, size) && (cell < 0 || lower < size - 1)) nearest = cell;
      @end
    @end
    @if mode=crop
      a.outside = $_border(cell, size) < 0 || (cell == size - 1 && t > 0.0);
    @elif mode=fill | mode=border taps=1
      a.outside = $_border(nearest, size) < 0;
    @elif mode=border
      a.outside = $middle < $first_middle || $middle > $last_cell;
    @else
      a.outside = false;
    @end
    @if taps=1
      a.direction = 0.0;
    @elif mode=border
      a.direction = 1.0;
    @elif mode=clamp,fill taps=2
      @if coords=grid
        @ Rounding can put a grid's own end point just outside it.
        bool at_end = cell == -1 ? t > 1023.0 / 1024.0 : cell == size - 1 && t <= 1.0 / 1024.0;
      @else
        bool at_end = cell == size - 1 && t == 0.0;
      @end
      a.direction = float(size > 1 && (at_end || uint(cell) < uint(size - 1)));
    @elif mode=clamp,fill
      a.direction = float(size > 1 && $middle > $first_middle && $middle < $last_cell);
    @elif mode=mirror,mirror_101 taps=2
      a.direction = float($_$rule(cell + 1, size) - $_$rule(cell, size));
    @else
      a.direction = float(size > 1);
    @end
    @if taps=1
      a.index[0] = $_$tap(nearest, size);
    @elif taps=2
      @if rule=mirror,mirror_101
        cell = $_wrap(cell, $tap_period);
        int reflected = $last_reflected - cell;
        if (reflected < cell) t = 1.0 - t;
        cell = min(cell, reflected);
      @elif mode=wrap
        cell = $_wrap(cell, size);
      @end
      @if tap=clamp
        int held = clamp(cell, 0, max(size - 2, 0));
        @if mode=extrapolate
          t = size > 1 ? t + float(cell - held) : 0.0;
        @else
          if (cell != held) t = float(cell > held);
          cell = held;
        @end
      @end
      @if flat_ends
        if (t == 0.0 ? cell == 0 || cell == size - 1 : t == 1.0 && cell >= size - 2) a.direction = 0.0;
      @end
      @if mode=extrapolate
        cell = held;
      @end
      for (int j = 0; j < 2; j++) a.index[j] = $_$tap(cell + j, size);
      a.weight[1] = vec2(t, 1.0);
    @else
      @if mode=extrapolate
        a.invalid = a.invalid || t < 0.0 || t > 1.0;
        cell = max(cell, -0x3fffffff);
        if (size == 1) {
      @end
      @if mode=clamp,extrapolate
        if (cell <= -$margin || cell >= $last_cell) t = 0.0;
        cell = clamp(cell, -$margin, $last_cell);
      @end
      @if mode=extrapolate
        }
      @end
      int first = $first_tap;
      @if taps=3,5
        t -= float(t >= 0.5);
      @end
      a.weight = $_$basis(t);
      for (int j = 0; j < $taps; j++) a.index[j] = $_$tap(first + j, size);
      @if mode=extrapolate
        if (size == 1) return a;
      @end
      @if extension
        $_${extension}_extend(a, -first, 1, size, $bordered);
        $_${extension}_extend(a, first + $taps - size, -1, size, $bordered);
      @end
    @end
    return a;
  }

@end
@ ---- The sum: math/fold.inc and math/reduce.inc ----
@if taps=2
  // In a safe sum, a tap of zero weight has no effect.
  vec4 $_lerp(vec4 a, vec4 b, float t, bool derives, bool safe) {
    precise vec4 w = vec4(t), rest = fma(-w, a, a), rise = b - a;
    if (derives) return rise;
    if (safe && (t == 0.0 || t == 1.0)) return t == 0.0 ? a : b;
    precise vec4 sum = fma(w, b, safe ? mix(a, rest, $_finite(a)) : rest);
    @if taps=2 mode=extrapolate
      if (t < 0.0 || t > 1.0) sum = fma(w, rise, a);
    @end
    return sum;
  }

@end
@if basis
  // A safe sum skips taps of zero weight, and has a spare at an eighth against overflow.
  void $_add(inout vec4 sum, inout vec4 spare, vec4 tap, float w, bool safe) {
    if (safe && w == 0.0) return;
    precise vec4 whole = fma(vec4(w), tap, sum), eighth = fma(vec4(w * 0.125), tap, spare);
    sum = whole;
    spare = eighth;
  }

  vec4 $_rescue(vec4 sum, vec4 spare) {
    vec4 held = clamp(spare, -4.2535293e37, 4.2535293e37) * 8.0;
    return mix(mix(spare, held, $_finite(spare)), sum, $_finite(sum));
  }

@end
// The columns are the value and its derivative along each axis. So many parts are summed.
mat4 $_sum($taps_parameters, ivec4 at, int parts, bool safe) {
  @down axis
    @if basis
      mat4 sum_$axis = mat4(0.0), spare_$axis = sum_$axis;
    @elif taps=2
      mat4 sum_$axis = mat4(0.0);
    @end
    @if taps=1
      at.$axis = $axis.index[0];
    @else
      for (int $j = 0; $j < $taps; $j++) {
        at.$axis = $axis.index[$j];
    @end
  @end
  vec4 tap = $_texel(at);
  @each axis
    @if basis
        for (int n = 0; n < parts; n++)
          $_add(sum_$axis[n], spare_$axis[n], $inner, $axis.weight[$j][int(n == $part)], safe);
      }
      for (int n = 0; n < parts; n++)
        if (safe) sum_$axis[n] = $_rescue(sum_$axis[n], spare_$axis[n]);
    @elif taps=2
        for (int n = 0; n < parts; n++)
          sum_$axis[n] = $j == 0 ? $inner : $_lerp(sum_$axis[n], $inner, $axis.weight[1].x, n == $part, safe);
      }
    @end
  @end
  return $total;
}

@ ---- read_anywhere and output_anywhere, in sample/read.inc ----
mat4 $_evaluate($position p, int parts) {
  ivec4 size = $_size(), at = ivec4(0, 0, 0, $layer);
  vec4 rates = vec4(1.0);
  @each axis
    $_taps $axis = $_$kind($index, size.$axis);
    rates[$part] = $axis.direction$times_rate;
  @end
  @if mode=border,fill,crop
    mat4 sums = $any_outside ? mat4(0.0) : $_sum($taps_arguments, at, parts, false);
  @else
    mat4 sums = $_sum($taps_arguments, at, parts, false);
  @end
  @if !taps=1
    if (!all($_finite((sums * vec4(1.0)).$used))) sums = $_sum($taps_arguments, at, parts, true);
  @end
  @if spline mode=border unbounded_border
    sums[0] = mix(mix($_border_value(), sums[0], $_finite(sums[0])), sums[0], $_finite($_border_value()));
  @end
  for (int n = 0; n < parts; n++) {
    precise vec4 part = rates[n] == 0.0 ? vec4(0.0) : sums[n] * rates[n];
    @if mode=border,fill,crop
      if ($any_outside) part = n == 0 ? $_border_value() : vec4(0.0);
    @end
    if ($any_invalid) part = vec4(intBitsToFloat(0x7fc00000));
    sums[n] = $_channels(part, n == 0 ? $opaque : 0.0);
  }
  return sums;
}

vec4 $_gradient($position p, out $jacobian jacobian) {
  mat4 parts = $_evaluate(p, $parts);
  jacobian = $jacobian($derivatives);
  return parts[0];
}

vec4 $_fetch($indices p) {
  @if layered
    ivec4 size = $_size(), at = ivec4(0, 0, 0, clamp($layer_of_p, 0, size.w - 1));
  @else
    ivec4 size = $_size(), at = ivec4(0);
  @end
  @each axis
    @if mode=wrap_101
      at.$axis = $_wrap_101($p, size.$axis, 0.0);
    @elif mode=crop
      at.$axis = $_border($p, size.$axis);
    @else
      at.$axis = $_$rule($p, size.$axis);
    @end
  @end
  return $_channels($_texel(at), $opaque);
}

@ ---- The hardware's filter, where it gives the same function: sample/hardware_filter.inc ----
@if hardware basis
  // Two of the hardware's blends stand for four taps: their places, and the second one's weight.
  vec3 $_pairs(float x) {
    float cell = floor(x - 0.5);
    vec2 w[4] = $_$basis(x - 0.5 - cell);
    float low = w[0].x + w[1].x, high = w[2].x + w[3].x;
    return vec3(cell - 0.5 + w[1].x / low, cell + 1.5 + w[3].x / high, high);
  }

@end
vec4 $name($position p) {
  @if hardware
    vec3 size = vec3($_size()), at = vec3(0.5);
    @each axis
      @if offset
        precise float offset_$axis = $offset;
      @end
      at.$axis = $texel_coordinate;
    @end
    @if near_edge
      vec3 inside = min(at, size - at);
      if ($near_edge) return $_evaluate(p, 1)[0];
    @end
    @if far_out
      if ($far_out) {
        int period, cell;
        float t;
        @each axis
          @if mode=wrap,mirror
            period = 2 * int(size.$axis);
            cell = $_split_periodic($index, period / 2, period, t);
            at.$axis = float($_wrap(cell, period)) + t + 0.5;
          @end
        @end
      }
    @end
    @each axis
      @if mode=clamp !spline near_edge | mode=clamp !spline far_out
        at.$axis = clamp(at.$axis, -2.0, size.$axis + 2.0);
      @end
    @end
    @if basis
      @each axis
        vec3 $axis = $_pairs(at.$axis);
      @end
      vec4 sum = vec4(0.0);
      for (int corner = 0; corner < $corners; corner++) {
        float weight = 1.0;
        @each axis
          at.$axis = (corner & $corner_bit) == 0 ? $axis.x : $axis.y;
          weight *= (corner & $corner_bit) == 0 ? 1.0 - $axis.z : $axis.z;
        @end
        sum += weight * textureLod($_texels, $hardware_position, 0.0);
      }
    @else
      vec4 sum = textureLod($_texels, $hardware_position, 0.0);
    @end
    @if decodes=counts
      sum *= $highest;
    @end
    return $_channels(sum, $opaque);
  @else
    @if gathers
      // A gather brings four taps. That serves inside the texels, and beyond an end that clamps.
      ivec4 size = $_size();
      vec3 cell = vec3(0.0), t = cell;
      @each axis
        cell.$axis = $_split($index, size.$axis, t.$axis);
      @end
      vec3 held = max(min(cell, vec3(size) - 2.0), 0.0);
      precise vec3 w = clamp(t + (cell - held), 0.0, 1.0);
      vec2 corner = (held.xy + 1.0) / vec2(size);
      @if volume
        @if layered
          float slice = held.z + float($layer * size.z);
        @else
          float slice = held.z;
        @end
        vec4 a = $_decode(textureGather($_texels, vec3(corner, slice)));
        vec4 b = $_decode(textureGather($_texels, vec3(corner, slice + 1.0)));
        vec4 rows = $_lerp(vec4(a.wx, b.wx), vec4(a.zy, b.zy), w.x, false, false);
        vec4 planes = $_lerp(rows.xzxz, rows.ywyw, w.y, false, false);
        vec4 sum = $_lerp(planes.xxxx, planes.yyyy, w.z, false, false);
      @else
        @if layered
          vec4 a = $_decode(textureGather($_texels, vec3(corner, $layer)));
        @else
          vec4 a = $_decode(textureGather($_texels, corner));
        @end
        vec4 rows = $_lerp(a.wxwx, a.zyzy, w.x, false, false);
        vec4 sum = $_lerp(rows.xxxx, rows.yyyy, w.y, false, false);
      @end
      bool serves = $all_long && $_finite(sum + cell.x + cell.y + cell.z).x;
      @each axis
        @if !mode=clamp
          serves = serves && cell.$axis == held.$axis;
        @end
      @end
      if (serves) return $_channels(sum, $opaque);
    @end
    return $_evaluate(p, 1)[0];
  @end
}
