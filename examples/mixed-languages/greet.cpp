#include <iostream>

extern "C" void greet_() { std::cout << "hello\n"; }  // NOLINT(readability-identifier-naming): Fortran's name
