subroutine count_ranks(count)
  implicit none
  include 'mpif.h'
  integer, intent(out) :: count
  integer :: status
  call mpi_comm_size(MPI_COMM_WORLD, count, status)
end subroutine
