subroutine atomic_load_$S(x, old)
  $T, intent(in) :: x
  $T, intent(out), optional :: old
  $T :: seen
  !$omp atomic read
  seen = x
  if (present(old)) old = seen
end subroutine atomic_load_$S

subroutine atomic_add_$S(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen
  !$omp atomic capture
  seen = x
  x = x + v
  !$omp end atomic
  if (present(old)) old = seen
end subroutine atomic_add_$S

subroutine atomic_sub_$S(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen
  !$omp atomic capture
  seen = x
  x = x - v
  !$omp end atomic
  if (present(old)) old = seen
end subroutine atomic_sub_$S

subroutine atomic_min_$S(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen
  !$omp atomic capture
  seen = x
  x = min(x, v)
  !$omp end atomic
  if (present(old)) old = seen
end subroutine atomic_min_$S

subroutine atomic_max_$S(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen
  !$omp atomic capture
  seen = x
  x = max(x, v)
  !$omp end atomic
  if (present(old)) old = seen
end subroutine atomic_max_$S

subroutine atomic_xchg_$S(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen
  !$omp atomic capture
  seen = x
  x = v
  !$omp end atomic
  if (present(old)) old = seen
end subroutine atomic_xchg_$S

subroutine atomic_and_$S(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen
  !$omp atomic capture
  seen = x
  x = iand(x, v)
  !$omp end atomic
  if (present(old)) old = seen
end subroutine atomic_and_$S

subroutine atomic_or_$S(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen
  !$omp atomic capture
  seen = x
  x = ior(x, v)
  !$omp end atomic
  if (present(old)) old = seen
end subroutine atomic_or_$S

subroutine atomic_xor_$S(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen
  !$omp atomic capture
  seen = x
  x = ieor(x, v)
  !$omp end atomic
  if (present(old)) old = seen
end subroutine atomic_xor_$S

subroutine atomic_cmpxchg_$S(x, expected, v, old)
  $T, intent(inout) :: x
  $T, value :: expected, v
  $T, intent(out), optional :: old
  $T :: seen
  !$omp atomic compare capture
  seen = x
  if (x == expected) x = v
  !$omp end atomic
  if (present(old)) old = seen
end subroutine atomic_cmpxchg_$S

! OpenMP's atomic update wraps round, which a plain assignment need not.
subroutine atomic_add_$U(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen
  logical :: threaded
  threaded = .false.
  !$ threaded = .true.
  if (threaded) then
    !$omp atomic capture
    seen = x
    x = x + v
    !$omp end atomic
  else
    seen = x
    x = add_$S(x, v)
  end if
  if (present(old)) old = seen
end subroutine atomic_add_$U

! OpenMP's atomic update wraps round, which a plain assignment need not.
subroutine atomic_sub_$U(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen
  logical :: threaded
  threaded = .false.
  !$ threaded = .true.
  if (threaded) then
    !$omp atomic capture
    seen = x
    x = x - v
    !$omp end atomic
  else
    seen = x
    x = sub_$S(x, v)
  end if
  if (present(old)) old = seen
end subroutine atomic_sub_$U

subroutine atomic_min_$U(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen, expected
  call atomic_load_$S(x, seen)
  do while (blt(v, seen))
    expected = seen
    call atomic_cmpxchg_$S(x, expected, v, seen)
    if (seen == expected) exit
  end do
  if (present(old)) old = seen
end subroutine atomic_min_$U

subroutine atomic_max_$U(x, v, old)
  $T, intent(inout) :: x
  $T, value :: v
  $T, intent(out), optional :: old
  $T :: seen, expected
  call atomic_load_$S(x, seen)
  do while (bgt(v, seen))
    expected = seen
    call atomic_cmpxchg_$S(x, expected, v, seen)
    if (seen == expected) exit
  end do
  if (present(old)) old = seen
end subroutine atomic_max_$U
