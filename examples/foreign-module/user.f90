program user
  use greeting
  print '(a)', text
end program
