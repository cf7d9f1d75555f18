program caller
  implicit none
  interface
    subroutine halve(x)
      !$acc routine seq
      real(8), intent(inout) :: x
    end subroutine
  end interface
  real(8) :: values(10)
  integer :: i
  values = 26
  !$acc parallel loop copy(values)
  do i = 1, 10
    call halve(values(i))
  end do
  print '(a, f0.1)', 'total ', sum(values)
end program
