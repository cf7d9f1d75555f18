program solver
  use mid
  use kern
  implicit none
  real(8) :: total
  logical :: on_gpu
  call set_up()
  call compute(total, on_gpu)
  print '(a, f0.1, a)', 'total ', total, merge(' on the GPU', ' on the CPU', on_gpu)
end program
