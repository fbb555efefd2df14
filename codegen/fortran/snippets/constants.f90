! The widest integers. Arithmetic on 64 unsigned bits cannot overflow them, where the compiler has 128.
integer, parameter :: wide_kind = max(selected_int_kind(38), c_long)

! The extent of an array whose end is not known.
integer(c_long), parameter :: unbounded = 2_c_long**40

! The most negative value, which no literal can spell.
$T, parameter :: lowest_$S = ibset(0_$K, bit_size(0_$K) - 1)

real(c_float), parameter :: infinity_f32 = transfer(int(z'7F800000', c_int), 0.0_c_float)

real(c_float), parameter :: minus_infinity_f32 = transfer(int(z'FF800000', c_int), 0.0_c_float)

real(c_float), parameter :: nan_f32 = transfer(int(z'7FC00000', c_int), 0.0_c_float)

real(c_double), parameter :: infinity_f64 = transfer(int(z'7FF0000000000000', c_long), 0.0_c_double)

real(c_double), parameter :: minus_infinity_f64 = transfer(int(z'FFF0000000000000', c_long), 0.0_c_double)

real(c_double), parameter :: nan_f64 = transfer(int(z'7FF8000000000000', c_long), 0.0_c_double)
