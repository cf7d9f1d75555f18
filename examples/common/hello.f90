program hello
  implicit none
  call greet()
end program
