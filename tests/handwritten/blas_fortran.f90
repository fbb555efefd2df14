! Target fortran.
module blas_kernels
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: run_saxpy, run_dot

  ! Below this, waking the threads costs more than they save.
  integer, parameter :: parallel_from = 32768, parts = 64

contains

  recursive integer(c_int) function run_saxpy(n, a, x, y) bind(c)
    integer(c_int), value :: n
    real(c_float), value :: a
    real(c_float), intent(in) :: x(n)
    real(c_float), intent(inout) :: y(n)
    integer :: i

    !$omp parallel do if (n >= parallel_from)
    do i = 1, n
      y(i) = y(i) + a * x(i)
    end do
    run_saxpy = 0
  end function

  ! The parts are added in order, so every run gives the same bits.
  recursive integer(c_int) function run_dot(n, x, y, total) bind(c)
    integer(c_int64_t), value :: n
    real(c_double), intent(in) :: x(n), y(n)
    real(c_double), intent(out) :: total
    real(c_double) :: partial(parts)
    integer(c_int64_t) :: first, last
    integer :: part

    !$omp parallel do private(first, last) if (n >= parallel_from)
    do part = 1, parts
      first = n / parts * (part - 1) + 1
      last = merge(n, n / parts * part, part == parts)
      partial(part) = dot_product(x(first:last), y(first:last))
    end do
    total = sum(partial)
    run_dot = 0
  end function

end module
