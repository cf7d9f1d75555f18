program ranks
  implicit none
  include 'mpif.h'
  integer :: status, count
  call mpi_init(status)
  call count_ranks(count)
  print '(a, i0)', 'ranks ', count
  call mpi_finalize(status)
end program
