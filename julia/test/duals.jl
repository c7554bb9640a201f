import ForwardDiff

let xs = 0:0.5:3, ys = [0, 1, 1.5, 3, 4]
    tex = Texture([x^3 * y^2 for x in xs, y in ys]; filter=:spline, knots=(xs, ys))
    x, y = 1.2, 2.5
    @test ForwardDiff.derivative(t -> tex(2t, y), x / 2) ≈ 6x^2 * y^2
    @test ForwardDiff.gradient(p -> tex(p...), [x, y]) == [gradient(tex, x, y)...]
    @test gradient(tex, (x, y)) == gradient(tex, x, y)
    @test ForwardDiff.hessian(p -> tex(p...), [x, y]) ≈ [6x*y^2 6x^2*y; 6x^2*y 2x^3]
    @test ForwardDiff.derivative(t -> gradient(tex, x, t)[1], y) ≈ 6x^2 * y
    @test ForwardDiff.derivative(s -> ForwardDiff.derivative(t -> tex(s, t), y), x) ≈ 6x^2 * y
    @test_throws "third derivatives" hessian(tex, ForwardDiff.Dual(x, 1), y)
    @test allocated((t, a, b) -> t(a, b), tex, ForwardDiff.Dual(x, 1, 0), y) == 0
    field = Texture([(x * y, x - y) for x in xs, y in ys]; knots=(xs, ys))
    @test ForwardDiff.jacobian(p -> [field(p...)...], [x, y]) ≈ [y x; 1 -1]
end
