! A kernel that uses both. The sum of 2i + 2 for i = 1..10 is 130.
module kern
  implicit none
contains
  subroutine compute(total, on_gpu)
    use consts
    use openacc
    real(8), intent(out) :: total
    logical, intent(out) :: on_gpu
    real(8) :: terms(10)
    logical :: places(10)
    integer :: i
    !$acc parallel loop copyout(terms, places)
    do i = 1, 10
      terms(i) = scale_it(dble(i)) + g
      places(i) = acc_on_device(acc_device_not_host)
    end do
    total = sum(terms)
    on_gpu = all(places)
  end subroutine
end module
