#include "driver/spawn.h"

// Boost 1.74 leaves these to its user.
#include <algorithm>
#include <utility>

// Version 1 of the library: version 2 closes inherited descriptors, which breaks make's jobserver.
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/extend.hpp>

namespace linkmend {
namespace {

// Hands over the arguments as they are; the library's own would parse and quote them.
struct Launch : boost::process::extend::handler {
  char* const* argv;
  const std::function<void()>& before_exec;
  const std::function<void()>& if_exec_fails;

  template <class Executor>
  void on_setup(Executor& executor) const {
    executor.exe = argv[0];
    executor.cmd_line = argv;
  }
  template <class Executor>
  void on_exec_setup(Executor& executor) const {
    before_exec();
    executor.env = environ;
  }
  template <class Executor>
  void on_exec_error(Executor& /*executor*/, const std::error_code& /*error*/) const {
    if_exec_fails();
  }
};

}  // namespace

pid_t spawn(char* const* argv, const std::function<void()>& before_exec,
            const std::function<void()>& if_exec_fails) {
  boost::process::child child(Launch{{}, argv, before_exec, if_exec_fails}, boost::process::ignore_error);
  child.detach();
  return child.id();
}

}  // namespace linkmend
