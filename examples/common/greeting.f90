subroutine greet()
  print '(a)', 'hello'
end subroutine
