! Host code that sets the variable.
module mid
  implicit none
contains
  subroutine set_up()
    use consts
    call load(2d0)
  end subroutine
end module
