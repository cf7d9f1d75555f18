! A module variable and a routine that live on the GPU.
module consts
  implicit none
  real(8) :: g = 0
  !$acc declare create(g)
contains
  subroutine load(value)
    use openacc
    real(8), intent(in) :: value
    g = value
    ! GCC 12 ignores "acc update" for such a variable.
    call acc_update_device(g, 8)
  end subroutine

  real(8) function scale_it(x)
    !$acc routine seq
    real(8), value :: x
    scale_it = x * g
  end function
end module
