#map = affine_map<(d0)[s0] -> (d0 + s0)>
!pair = tuple<i32, complex<f32>>
%x = "toy.input"() {k = 7 : i32, m = [1, "s\0A", unit, @a::@b], d = dense<[1.5, 2.0]> : tensor<2xf32>} : () -> i32
%y = "toy.neg"(%x) : (i32) -> i32
%z = "toy.neg"(%y) <{p = array<i8: 1, -2>}> : (i32) -> i32 loc("a":1:2)
%w:2 = "t.a"(%z, %x) ({
^bb0(%a: !pair, %b: memref<?x4xbf16, #map>):
  %c = "t.b"(%a, %x) {f = 0x7FC00000 : f32, t = (i1) -> vector<[4]xi8>} : (!pair, i32) -> f32
  "t.c"(%c)[^bb1] : (f32) -> ()
^bb1:
  "t.d"() {o = #t.own<"x", 1>, n = {inner = true}} : () -> ()
}) : (i32, i32) -> (i32, f32)
"toy.output"(%w#0, %w#1) : (i32, f32) -> ()
