program run_cuda
  use iso_c_binding
  implicit none
  interface
    subroutine load(value) bind(C)
      import
      real(c_double), value :: value
    end subroutine
    real(c_double) function compute() bind(C)
      import
    end function
  end interface
  call load(2d0)
  print '(a, f0.1, a)', 'total ', compute(), ' on the GPU'
end program
