# A texture at one position. All of this inlines, in a loop on the CPU and in a GPU's kernel.

"The float in which a texture is read at coordinates of a type."
working_type(tex::AbstractTexture, ::Type{<:Union{Float16,Float32}}) = blend_type(number_type(form(tex)))
working_type(::AbstractTexture, ::Type{<:Real}) = Float64

"The tuple that `evaluate` gives. An extension adds a method for other numbers."
@inline parts(tex::AbstractTexture, order::Val, position::Tuple{P,Vararg{P}}) where {P<:Real} =
    read_parts(tex, order, map(working_type(tex, P), position))

@inline read_parts(tex::KernelTexture, order::Val, position::Tuple) =
    evaluate(form(tex), first(tex.views), order, position)

@inline function read_parts(tex::Texture, order::Val, position::Tuple)
    is_on_host(form(tex)) || return only(batch_parts(tex, order, [position]))
    reader = tex.reader
    return GC.@preserve reader evaluate(form(tex), view_of(reader), order, position)
end

@inline function checked(::AbstractTexture{T,N}, position::Tuple{Vararg{Real}}) where {T,N}
    length(position) == N || throw_rank(N, length(position))
    return promote(position...)
end

@noinline throw_rank(rank::Int, given::Int) =
    throw(DimensionMismatch("the texture has $rank axes, and the position has $given"))

"The type of a derivative, whose numbers are of `R`."
slope_type(::Type{T}, form::Form, ::Type{R}) where {T,R} =
    with_numbers(T, number_type(form), Val(channels(form)), R)

"The type of a sample. A number becomes a float, and any other element stays what it is."
value_type(::Type{T}, form::Form, ::Type{R}) where {T,R} =
    T <: Real || !(R <: Float) || number_type(form) === Bool ? slope_type(T, form, R) : T

"The element whose channel `c` is at `first + (c - 1) * stride`."
@inline function slope(::Type{T}, form::Form, all::Tuple{R,Vararg{R}}, first::Int, stride::Int) where {T,R}
    numbers = ntuple(c -> @inbounds(all[first+(c-1)*stride]), Val(channels(form)))
    return T <: Real ? numbers[1] : cast(slope_type(T, form, R), numbers)
end

@inline function value_in(::Type{T}, form::Form, all::Tuple{R,Vararg{R}}) where {T,R}
    value_type(T, form, R) === slope_type(T, form, R) && return slope(T, form, all, 1, 1)
    return pack(form, T, ntuple(c -> @inbounds(all[c]), Val(channels(form))))
end

@inline gradient_in(::Type{T}, form::Form, ::Val{N}, all::Tuple) where {T,N} =
    ntuple(a -> slope(T, form, all, channels(form) + a, N), Val(N))

@inline hessian_in(::Type{T}, form::Form, ::Val{N}, all::Tuple) where {T,N} = ntuple(Val(N)) do a
    ntuple(b -> slope(T, form, all, part_count(1, N, channels(form)) + (a - 1) * N + b, N * N), Val(N))
end

callers_form(tex::Texture) = on_host(form(tex))
callers_form(tex::KernelTexture) = form(tex)

@inline (tex::AbstractTexture{T})(position::Vararg{Real,M}) where {T,M} =
    value_in(T, callers_form(tex), parts(tex, Val(0), checked(tex, position)))
@inline (tex::AbstractTexture)(position::Tuple{Vararg{Real}}) = tex(position...)
@inline (tex::AbstractTexture)(position::CartesianIndex) = tex(Tuple(position)...)

"""
    gradient(tex, x, y, ...)
    gradient(tex, points)

A tuple of the derivatives along each axis, per unit of the texture's coordinates; or an array of
such tuples, for points as [`sample`](@ref) takes them.
"""
@inline gradient(tex::AbstractTexture, position::Vararg{Real,M}) where {M} =
    last(value_and_gradient(tex, position...))

"""
    value_and_gradient(tex, x, y, ...)

Both `tex(x, y, ...)` and its [`gradient`](@ref), for the cost of the gradient.
"""
@inline function value_and_gradient(tex::AbstractTexture{T,N}, position::Vararg{Real,M}) where {T,N,M}
    all = parts(tex, Val(1), checked(tex, position))
    return value_in(T, callers_form(tex), all), gradient_in(T, form(tex), Val(N), all)
end

"""
    hessian(tex, x, y, ...)
    hessian(tex, points)

The second derivatives, as a tuple of tuples: `h[a][b]` is along axes `a` and `b`.
"""
@inline hessian(tex::AbstractTexture{T,N}, position::Vararg{Real,M}) where {T,N,M} =
    hessian_in(T, form(tex), Val(N), parts(tex, Val(2), checked(tex, position)))

for f in (:gradient, :value_and_gradient, :hessian)
    @eval @inline $f(tex::AbstractTexture, position::Tuple{Vararg{Real}}) = $f(tex, position...)
end
