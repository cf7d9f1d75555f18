module greeting
  character(*), parameter :: text = 'hello'
end module
