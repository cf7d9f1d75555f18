subroutine clear(x)
  real(8), intent(out) :: x
  !$omp target map(from: x)
  !$acc serial copyout(x)
  x = 0
  !$acc end serial
  !$omp end target
end subroutine
