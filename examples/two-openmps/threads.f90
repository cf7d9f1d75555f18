program threads
  implicit none
  integer :: count
  count = 0
  !$omp parallel num_threads(2) reduction(+: count)
  call add_threads(count)
  !$omp end parallel
  print '(a, i0)', 'threads ', count
end program
