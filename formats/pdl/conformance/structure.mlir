// Spellings that MLIR reads and then prints in another way.
!pair = tuple<i32,f32>
#seven = 7
#map = affine_map<(d0, d1) -> (d1, d0)>
"t.integers"() {a = 7, b = 0x7 : i32, c = 255 : i8, d = 255 : ui8, e = -128 : si8, f = 1 : i1, g = #seven,
  h = 3 : index, i = 0xFFFFFFFFFFFFFFFF, j = 170141183460469231731687303715884105727 : i128, k = 007} : () -> ()
"t.floats"() {a = 1.0, b = 0.1 : f32, c = 0x7FC00000 : f32, d = -0.0, e = 1.e3 : f16, f = 1.0e100} : () -> ()
"t.strings"() {a = "a\n\t\"\\b", b = "é", c = "x" : i32, d = "", "key with space" = "\41", "e"} : () -> ()
"t.containers"() {z = [1, 2 : i32, 1.5, "s", [unit], {b, a = 1}], y = {}, x = [], w = unit, v = [ i32 , !pair ]} : () -> ()
"t.symbols"() {a = @f, b = @"f", c = @a::@"b c"} : () -> ()
"t.dense"() {a = dense<[1, 1]> : vector<2xi32>, b = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>,
  c = dense<"0x0100000002000000"> : tensor<2xi32>, d = dense<[1.0, 2.5]> : tensor<2xf32>,
  e = dense<> : tensor<0xi32>, f = dense<[true, false]> : tensor<2xi1>, g = dense<5> : tensor<i32>,
  h = dense<["a", "b"]> : tensor<2x!t.string>, i = dense<[7]> : tensor<1xindex>} : () -> ()
"t.arrays"() {a = array<i32 : 1,0x2>, b = array<i64>, c = array<f32: 1.5>, d = array<i1: true, false>} : () -> ()
"t.others"() {a = #map, b = #t.thing<"x", [1]>, c = #t.plain, d = strided<[1, ?], offset: 2>} : () -> ()
"t.properties"() <{b = 1, a}> {c} : () -> ()
%types:9 = "t.types"() : () -> (tensor< 2 x ? x f32 >, tensor<*xi8>, memref<4xf32, 1>, memref<4xf32, 0>,
  vector<[4]x2xbf16>, complex<f64>, !pair, (i32) -> (i32), !t.box<i32, "a>b">)
%f = "t.function"() : () -> ((i32) -> (() -> ()))
%a, %b:2 = "t.forward"(%later) : (none) -> (i1, si2, ui3) loc("file":1:2)
%later = "t.regions"(%b#1, %a) ({
^entry(%x: i32 loc(unknown)):
  "t.branch"(%x)[^second, ^third] : (i32) -> ()
^third:
  "t.end"() : () -> ()
^second(%y: f32):
  "t.branch"(%y)[^third] : (f32) -> ()
^lost:
  "t.end"() : () -> ()
}, {}, {
^empty:
}) : (ui3, i1) -> none
