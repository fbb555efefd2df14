! Calls interface.k through its module. With an argument, it fails a call that has no stat.
program caller
  use, intrinsic :: iso_c_binding
  use interface_k
  implicit none
  integer :: stat
  character(200) :: errmsg

  if (command_argument_count() > 0) call fail_without_stat()
  call pass_arrays()
  call pass_structs()
  call pass_keywords()
  call pass_large_array()
  call fail_with_stat()
  print '(a)', "passed"

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(2a)', "wrong: ", what
    error stop 2
  end subroutine expect

  subroutine pass_arrays()
    integer, parameter :: n = 100003
    real(c_float), allocatable :: x(:), y(:)
    real(c_double) :: total
    integer(c_int) :: a(3, 2), b(2, 3), i
    allocate (x(n), y(n))
    x = [(real(i, c_float), i = 1, n)]
    y = 1
    call saxpy(n, 2.0_c_float, x, y)
    call expect(all(nint(y) == [(2 * i + 1, i = 1, n)]), "saxpy")
    call saxpy(2, -1.0_c_float, x(1:3:2), y(2:4:2))
    call expect(all(nint(y(1:4)) == [3, 4, 7, 6]), "saxpy on sections")
    call dot(int(n, c_long), real(x, c_double), spread(2.0_c_double, 1, n), total)
    call expect(nint(total, c_long) == int(n, c_long) * (n + 1), "dot")
    a = reshape([1, 2, 3, 4, 5, 6], [3, 2])
    b = 0
    call transpose(2, 3, a, b)
    call expect(all(b(1, :) == [1, 2, 3]) .and. all(b(2, :) == [4, 5, 6]), "extents are reversed")
  end subroutine pass_arrays

  subroutine pass_structs()
    type(particle) :: both(2)
    integer(c_int) :: untouched(2), bits
    both = particle(1, 2, [3, 4, 5], .false.)
    untouched = 9
    call move(particle(10, 20, [0, 0, 30], .true.), both, untouched, bits)
    call expect(both(2)%tag == 11 .and. nint(both(2)%weight) == 40 .and. nint(both(2)%position(2)) == 35, "members")
    call expect(logical(both(2)%is_live .and. .not. both(1)%is_live), "a bool")
    call expect(all(untouched == [1, 9]), "an element that is not written")
    call expect(bits == -2, "unsigned bits")
  end subroutine pass_structs

  subroutine pass_keywords()
    integer(c_int) :: answer
    stat = -1
    errmsg = "stale"
    call clash(thread_count=4, mod=10, result=2, stat=1, result_2=answer, stat_2=stat, errmsg=errmsg)
    call expect(answer == 1234 .and. stat == 0 .and. errmsg == "", "keywords")
  end subroutine pass_keywords

  ! Only the last page of the array is touched.
  subroutine pass_large_array()
    integer, parameter :: side = 46400
    integer(c_signed_char), allocatable :: plane(:, :)
    allocate (plane(side, side), stat=stat)
    if (stat /= 0) then
      print '(a)', "skipped: no address space for 2**31 elements"
      return
    end if
    plane(side - 3:, side) = 0
    call mark_corner(side, side, plane)
    call expect(all(plane(side - 3:, side) == [0, 3, 2, 1]), "subscripts past 2**31")
  end subroutine pass_large_array

  subroutine fail_with_stat()
    real(c_float) :: y(1)
    integer(c_int) :: picked
    integer(c_long) :: kept
    y = 5
    call saxpy(-1, 1.0_c_float, [1.0_c_float], y, stat, errmsg)
    call expect(stat == 1 .and. index(errmsg, "negative") > 0 .and. nint(y(1)) == 5, "a negative extent")
    call pick(2, 2, [7, 8], picked, stat, errmsg)
    call expect(stat == 9 .and. index(errmsg, "interface.k:27") > 0 .and. index(errmsg, "k < n") > 0, "an assertion")
    call pick(2, 1, [7, 8], picked, stat)
    call expect(stat == 0 .and. picked == 8, "the call after a failure")
    call hoard(2_c_long**58, kept, stat, errmsg)
    call expect(stat == 7 .and. errmsg /= "", "no memory")
    call hoard(2_c_long**62, kept, stat)
    call expect(stat == 7, "a size that overflows")
    call hoard(-1_c_long, kept, stat)
    call expect(stat == 7, "a negative extent of a local array")
  end subroutine fail_with_stat

  subroutine fail_without_stat()
    integer(c_int) :: picked
    call pick(1, 3, [7], picked, errmsg=errmsg)
    stop
  end subroutine fail_without_stat

end program caller
