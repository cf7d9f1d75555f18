program powers
  use omp_lib
  implicit none
  complex(8) :: total
  real(8) :: exponent
  logical :: on_cpu
  integer :: i
  total = (75, 0)
  exponent = 2
  on_cpu = .true.
  !$omp target teams distribute parallel do reduction(+: total) map(tofrom: total, on_cpu)
  do i = 1, 5
    if (exponent < 0) stop 1
    total = total + dble(i)**exponent
    if (i == 1) on_cpu = omp_is_initial_device()
  end do
  print '(a, f0.1, a)', 'total ', real(total), merge(' on the CPU', ' on the GPU', on_cpu)
end program
